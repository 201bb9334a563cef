# For tools/bench, which builds it.
add_executable(cpu-peers EXCLUDE_FROM_ALL cpu_peers.cpp)
target_link_libraries(cpu-peers PRIVATE tandem PkgConfig::OpenBLAS)
