set(kernels
  emulation_kernels.cu leaf_kernel.cu move_kernels.cu problem_kernels.cu solve_kernel.cu thin_product_kernel.cu)
# Each file has its own launch constants, under the same names.
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(tandem_cuda OBJECT blas.cpp cuda_engine.cpp cuda_queue.cpp rehearsal.cpp sm_partition.cpp ${kernels})
# Apart, because its instructions exist on sm_90 and on nothing later.
add_library(tandem_hopper OBJECT residue_product_kernel.cu)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5)
  set_target_properties(tandem_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(tandem_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
endif()
foreach(target tandem_cuda tandem_hopper)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;-lineinfo>")
endforeach()
target_link_libraries(tandem_cuda PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt fmt::fmt)

# Apart, so that MPI's compiler flags do not reach nvcc.
add_library(tandem_nccl OBJECT nccl_library.cpp nccl_link.cpp profiler_ranges.cpp)
target_include_directories(tandem_nccl PRIVATE $<TARGET_PROPERTY:tandem_cuda,INCLUDE_DIRECTORIES>)
target_link_libraries(tandem_nccl PRIVATE CUDA::cudart CUDA::cublas fmt::fmt MPI::MPI_CXX)

target_sources(tandem PRIVATE
  $<TARGET_OBJECTS:tandem_cuda> $<TARGET_OBJECTS:tandem_hopper> $<TARGET_OBJECTS:tandem_nccl>)
target_link_libraries(tandem PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt)

# For tools/bench, which builds it. A toolkit without cuSOLVER can still build xhpl.
if(TARGET CUDA::cusolver)
  add_executable(gpu-peers EXCLUDE_FROM_ALL gpu_peers.cpp)
  target_include_directories(gpu-peers PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpu-peers PRIVATE tandem CUDA::cusolver CUDA::cublas CUDA::cudart)
endif()
