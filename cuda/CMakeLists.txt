add_library(tandem_cuda OBJECT
  blas.cpp cuda_engine.cpp cuda_queue.cpp sm_partition.cpp
  emulation_kernels.cu leaf_kernel.cu move_kernels.cu problem_kernels.cu solve_kernel.cu thin_product_kernel.cu)
target_include_directories(tandem_cuda PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tandem_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;-lineinfo>")
target_link_libraries(tandem_cuda PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt fmt::fmt)

# Apart, so that MPI's compiler flags do not reach nvcc.
add_library(tandem_nccl OBJECT nccl_library.cpp nccl_link.cpp profiler_ranges.cpp)
target_include_directories(tandem_nccl PRIVATE $<TARGET_PROPERTY:tandem_cuda,INCLUDE_DIRECTORIES>)
target_link_libraries(tandem_nccl PRIVATE CUDA::cudart CUDA::cublas fmt::fmt MPI::MPI_CXX)

target_sources(tandem PRIVATE $<TARGET_OBJECTS:tandem_cuda> $<TARGET_OBJECTS:tandem_nccl>)
target_link_libraries(tandem PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt)

# For tools/bench, which builds it. A toolkit without cuSOLVER can still build xhpl.
if(TARGET CUDA::cusolver)
  add_executable(gpu-peers EXCLUDE_FROM_ALL gpu_peers.cpp)
  target_include_directories(gpu-peers PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpu-peers PRIVATE tandem CUDA::cusolver CUDA::cublas CUDA::cudart)
endif()
