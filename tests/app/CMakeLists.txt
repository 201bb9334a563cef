find_package(Python3 REQUIRED COMPONENTS Interpreter)

tandem_test_program(app_tests SOURCES command_line_test.cpp LIBRARIES tandem_app)
tandem_test(app.command_line COMMAND $<TARGET_FILE:app_tests>)

add_executable(failing_job failing_job.cpp)
target_link_libraries(failing_job PRIVATE tandem_app)

foreach(suite runs sweeps doctor errors third_party)
  tandem_test(app.${suite} COMMAND env XHPL=$<TARGET_FILE:xhpl> FAILING_JOB=$<TARGET_FILE:failing_job>
    MPIEXEC=${MPIEXEC_EXECUTABLE} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
endforeach()
