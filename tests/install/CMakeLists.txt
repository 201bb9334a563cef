find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite package configure run)
  tandem_test(install.${suite} COMMAND env BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
    CPACK=${CMAKE_CPACK_COMMAND} CXX=${CMAKE_CXX_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
endforeach()
# Packing runs make in the build folder, which may relink what other tests are running.
set_tests_properties(install.package PROPERTIES RUN_SERIAL ON)
if(TANDEM_SANITIZE)
  # An outside project could not link such a library.
  set_tests_properties(install.package PROPERTIES DISABLED ON)
endif()
