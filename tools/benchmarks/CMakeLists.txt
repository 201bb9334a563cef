# For tools/bench, which builds it.
add_executable(cpu-peers EXCLUDE_FROM_ALL cpu_peers.cpp)
target_link_libraries(cpu-peers PRIVATE tandem OpenBLAS::OpenBLAS)
add_executable(exchange-alone EXCLUDE_FROM_ALL exchange_alone.cpp)
target_link_libraries(exchange-alone PRIVATE tandem_machine)
add_custom_target(peers DEPENDS cpu-peers exchange-alone predict $<TARGET_NAME_IF_EXISTS:gpu-peers>)
