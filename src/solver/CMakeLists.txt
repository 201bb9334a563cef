# The library behind include/tandem: this folder and the layers below it.
add_library(tandem
  ../grid/communicator.cpp ../grid/routes.cpp
  ../engine/host_engine.cpp ../engine/host_kernels.cpp ../engine/host_leaf.cpp ../engine/scheduler.cpp
  ../engine/worker_pool.cpp
  ../emulation/modular.cpp ../emulation/multiplier.cpp
  ../transport/channel.cpp ../transport/choice.cpp ../transport/launch_order.cpp ../transport/link_channel.cpp
  ../transport/mpi_channel.cpp
  ../lu/back_solve.cpp ../lu/balancer.cpp ../lu/buffers.cpp ../lu/checksums.cpp ../lu/cpu_update.cpp
  ../lu/emulation.cpp ../lu/factorization.cpp ../lu/gathered_panel.cpp
  ../lu/layout.cpp ../lu/local_matrix.cpp ../lu/panel.cpp ../lu/panel_recursion.cpp ../lu/row_plan.cpp
  ../lu/row_swap.cpp ../lu/shared_leaf.cpp ../lu/split.cpp ../lu/steps.cpp ../lu/streamer.cpp ../lu/timeline.cpp
  ../lu/updater.cpp
  ../problem/system.cpp
  break_even.cpp direct_transports.cpp outcome.cpp rates.cpp solver.cpp solver_impl.cpp workspace.cpp)
target_include_directories(tandem PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem PUBLIC MPI::MPI_CXX fmt::fmt PRIVATE OpenBLAS::OpenBLAS Threads::Threads
  ${CMAKE_DL_LIBS})
# The tests of accept have the linker replace these files' functions, which it cannot do within one object.
set_source_files_properties(no_gpu.cpp rates.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TANDEM_HAS_CUDA)
  add_subdirectory(${PROJECT_SOURCE_DIR}/cuda ${PROJECT_BINARY_DIR}/cuda)
else()
  target_sources(tandem PRIVATE no_gpu.cpp)
endif()
