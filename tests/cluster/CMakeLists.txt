find_package(Python3 REQUIRED COMPONENTS Interpreter)

tandem_test_program(watchdog_tests SOURCES watchdog_test.cpp LIBRARIES tandem_app)
tandem_test(cluster.watchdog RANKS 3 COMMAND $<TARGET_FILE:watchdog_tests>)

add_library(stop_in_split MODULE stop_in_split.cpp)
target_link_libraries(stop_in_split PRIVATE MPI::MPI_CXX)

foreach(suite watch nodes)
  tandem_test(cluster.${suite} COMMAND env XHPL=$<TARGET_FILE:xhpl> MPIEXEC=${MPIEXEC_EXECUTABLE}
    STOP_IN_SPLIT=$<TARGET_FILE:stop_in_split>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/app ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
endforeach()
