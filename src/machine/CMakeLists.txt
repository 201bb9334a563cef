add_library(tandem_machine
  advice.cpp agreement.cpp binding.cpp checkup.cpp device_rule.cpp diagnosis.cpp draft.cpp examination.cpp
  health.cpp launch.cpp limits.cpp meter.cpp nvml.cpp overrides.cpp ping_pong.cpp planner.cpp rapl.cpp
  report.cpp samples.cpp site.cpp text.cpp topology.cpp workloads.cpp)
target_compile_definitions(tandem_machine PRIVATE TANDEM_HAS_CUDA=$<BOOL:${TANDEM_HAS_CUDA}>)
target_link_libraries(tandem_machine PUBLIC tandem
  PRIVATE hwloc::hwloc nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
