find_package(Python3 REQUIRED COMPONENTS Interpreter)

tandem_test_program(report_tests SOURCES page_test.cpp LIBRARIES tandem_report)
tandem_test(report.page COMMAND $<TARGET_FILE:report_tests>)

tandem_test(report.files COMMAND env XHPL=$<TARGET_FILE:xhpl> MPIEXEC=${MPIEXEC_EXECUTABLE}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/app ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/files_test.py)
