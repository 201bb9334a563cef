find_package(Python3 REQUIRED COMPONENTS Interpreter)

tandem_test_program(tuning_tests
  SOURCES files_test.cpp planner_test.cpp search_test.cpp slices_test.cpp LIBRARIES tandem_tuning)
target_compile_definitions(tuning_tests PRIVATE TANDEM_EXAMPLES="${PROJECT_SOURCE_DIR}/hpl_dat")
tandem_test(tuning.policies COMMAND $<TARGET_FILE:tuning_tests>)

tandem_test(tuning.commands COMMAND env XHPL=$<TARGET_FILE:xhpl> MPIEXEC=${MPIEXEC_EXECUTABLE}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/app ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py)
tandem_test(tuning.power COMMAND env XHPL=$<TARGET_FILE:faulty_xhpl> FAULTY_NVML=$<TARGET_FILE_DIR:faulty_nvml>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/app ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/power_test.py)
