tandem_test_program(solver_tests
  SOURCES
    ../support/matrices.cpp ../support/rig.cpp ../support/stand_in_integers.cpp ../support/stand_in_link.cpp
    ../grid/axis_test.cpp ../grid/routes_test.cpp
    ../engine/engine_test.cpp
    ../emulation/modular_test.cpp ../emulation/multiplier_test.cpp
    ../lu/balancer_test.cpp ../lu/layout_test.cpp
    ../transport/choice_test.cpp
    benchmark_test.cpp emulation_test.cpp faults_test.cpp pivots_test.cpp sharing_test.cpp stability_test.cpp
  LIBRARIES tandem OpenBLAS::OpenBLAS)
# Its loops stand in for tensor cores.
set_source_files_properties(../support/stand_in_integers.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)

# Runs the tests with `tags` on one of the rigs that support/rig.hpp describes. A transport may follow
# the rig's name after a dot.
function(rig_test rig ranks tags)
  set(name solver.${rig}.${ranks})
  string(REPLACE "." ";TANDEM_TRANSPORT=" variables TANDEM_RIG=${rig})
  tandem_test(${name} RANKS ${ranks} LABELS ${ARGN} COMMAND $<TARGET_FILE:solver_tests> ${tags})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${variables} OMPI_MCA_hwloc_base_binding_policy=none)
endfunction()

tandem_test(solver.units LABELS sanitize COMMAND solver_tests [unit])
rig_test(host 1 "[engine],[solve],[faults]")
rig_test(host 4 "[solve]")
rig_test(shuffled 1 "[solve]")
rig_test(shuffled 2 "[engine][small],[solve][small],[faults]" sanitize)
rig_test(shuffled 6 "[solve]")
rig_test(stand-in 1 "[solve],[sharing],[stand-in],[emulation]")
rig_test(stand-in 2 "[emulation][brief]" sanitize)
rig_test(stand-in 3 "[small]" sanitize)
rig_test(stand-in 4 "[solve],[sharing],[stand-in],[clean],[faults],[emulation]~[product],[several]")
rig_test(stand-in.cuda-mpi 3 "[solve][small]~[engine],[transport]" sanitize)
rig_test(stand-in.nccl 3 "[solve][small]~[engine]" sanitize)
rig_test(stand-in.nccl 6 "Random mixtures*")
rig_test(gpu 1 "[engine],[solve],[sharing],[clean],[emulation]~[tiny]" gpu)
rig_test(gpu 4 "[small]~[engine],[large]" gpu)
rig_test(gpu-tiny 1 "[solve],[sharing],[emulation]" gpu)
rig_test(gpu-tiny 2 "[small]~[engine],[emulation][brief]" gpu)
