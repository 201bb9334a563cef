tandem_test_program(machine_test
  SOURCES limits_test.cpp planner_test.cpp rules_test.cpp topologies_test.cpp LIBRARIES tandem_machine)
tandem_test(machine.rules LABELS sanitize COMMAND $<TARGET_FILE:machine_test>)
tandem_test(machine.topologies LABELS sanitize COMMAND
  sh -c [[test -n "$TANDEM_DATA_DIR" || exit 77 && exec "$@"]] sh $<TARGET_FILE:machine_test> "[topologies]")

add_library(fake_nvml MODULE fake_nvml.cpp)
target_link_options(fake_nvml PRIVATE LINKER:-soname,libnvidia-ml.so.1)
tandem_test_program(doctor_test SOURCES doctor_test.cpp meter_test.cpp LIBRARIES tandem_machine)
target_compile_definitions(doctor_test PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(doctor_test fake_nvml)
tandem_test(machine.doctor LABELS sanitize COMMAND $<TARGET_FILE:doctor_test>)

tandem_test_program(site_test SOURCES site_test.cpp LIBRARIES tandem_machine)
tandem_test(machine.site.alone COMMAND $<TARGET_FILE:site_test>)
tandem_test(machine.site.4_ranks RANKS 4 LABELS sanitize COMMAND $<TARGET_FILE:site_test>)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
tandem_test(machine.launch COMMAND
  ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/launch_test.py $<TARGET_FILE:xhpl> ${MPIEXEC_EXECUTABLE})
tandem_test(machine.slurm COMMAND
  ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:xhpl> ${MPIEXEC_EXECUTABLE})
