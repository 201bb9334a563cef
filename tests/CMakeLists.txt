find_package(Catch2 REQUIRED)

add_library(tandem_test_main support/main.cpp)
target_include_directories(tandem_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tandem_test_main PUBLIC TANDEM_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
# Clang objects to the __COUNTER__ in Catch2's macros.
target_compile_options(tandem_test_main PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
target_link_libraries(tandem_test_main PUBLIC Catch2::Catch2 MPI::MPI_CXX)

add_library(idle_mpich OBJECT support/idle_mpich.cpp)
if(TANDEM_MPI_IS_MPICH)
  target_link_libraries(tandem_test_main INTERFACE idle_mpich $<TARGET_OBJECTS:idle_mpich>)
endif()

# tandem_test_program(NAME SOURCES file... LIBRARIES target...)
function(tandem_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE tandem_test_main ${arg_LIBRARIES})
  # The tests' own code needs no speed, and Catch2's macros compile several times faster without it.
  target_compile_options(${name} PRIVATE -O0)
endfunction()

# tandem_test(NAME [RANKS count] [LABELS label...] COMMAND program argument...)
# A command that exits with 77 shows as skipped.
function(tandem_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RANKS" "LABELS;COMMAND")
  # In a cross build a test program runs in the emulator. Scripts would start it directly, and are left out.
  set(disabled OFF)
  list(GET arg_COMMAND 0 program)
  if(CMAKE_CROSSCOMPILING AND program MATCHES "^\\$<TARGET_FILE:")
    list(PREPEND arg_COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR})
  elseif(CMAKE_CROSSCOMPILING AND NOT TARGET ${program})
    set(disabled ON)
  endif()
  if(arg_RANKS)
    list(PREPEND arg_COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS})
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    TANDEM_DATA_DIR=${TANDEM_DATA_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 600 DISABLED ${disabled})
endfunction()

foreach(layer solver machine formats campaign app cluster model tuning acceptance report install)
  add_subdirectory(${layer})
endforeach()
