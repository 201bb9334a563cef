add_library(tandem_cuda OBJECT
  blas.cpp cuda_engine.cpp cuda_queue.cpp sm_partition.cpp
  leaf_kernel.cu move_kernels.cu problem_kernels.cu solve_kernel.cu)
target_include_directories(tandem_cuda PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tandem_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;-lineinfo>")
target_link_libraries(tandem_cuda PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt fmt::fmt)

target_sources(tandem PRIVATE $<TARGET_OBJECTS:tandem_cuda>)
target_link_libraries(tandem PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt)

# For tools/bench, which builds it. A toolkit without cuSOLVER can still build xhpl.
if(TARGET CUDA::cusolver)
  add_executable(gpu-peers EXCLUDE_FROM_ALL gpu_peers.cpp)
  target_include_directories(gpu-peers PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpu-peers PRIVATE tandem CUDA::cusolver CUDA::cublas CUDA::cudart)
endif()
