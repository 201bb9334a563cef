add_library(tandem_machine
  advice.cpp agreement.cpp binding.cpp device_rule.cpp draft.cpp launch.cpp limits.cpp overrides.cpp
  planner.cpp report.cpp site.cpp text.cpp topology.cpp)
target_compile_definitions(tandem_machine PRIVATE TANDEM_HAS_CUDA=$<BOOL:${TANDEM_HAS_CUDA}>)
target_link_libraries(tandem_machine PUBLIC tandem PRIVATE PkgConfig::hwloc nlohmann_json::nlohmann_json)
