# What this build is made of, as the last thing that configuring prints.

set(cuda "none: this build is for CPUs only")
if(TANDEM_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set(cuda "${CUDAToolkit_VERSION} (${CMAKE_CUDA_COMPILER}) for ${architectures}")
endif()
set(helpers "fmt ${fmt_VERSION}, CLI11 ${CLI11_VERSION}, nlohmann-json ${nlohmann_json_VERSION}")
if(TANDEM_BUNDLE)
  set(helpers "fmt, CLI11 and nlohmann-json from third_party/")
endif()
list(JOIN MPI_CXX_LIBRARIES " " mpi_libraries)

message(STATUS "Tandem HPL ${PROJECT_VERSION} for ${CMAKE_SYSTEM_PROCESSOR}
     Compiler   ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} (${CMAKE_CXX_COMPILER}), ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}
     MPI        ${TANDEM_MPI_FAMILY} (${mpi_libraries})
     Launcher   ${MPIEXEC_EXECUTABLE}
     OpenBLAS   ${OpenBLAS_LIBRARY}
     hwloc      ${hwloc_LIBRARY}
     CUDA       ${cuda}
     Others     ${helpers}
     Tests      ${TANDEM_TESTS}
     Prefix     ${CMAKE_INSTALL_PREFIX}")
