// From sm_90 a kernel can be launched while the one before it is ending, which hides a launch's latency.
// The panel is a chain of short kernels, where that counts.
#pragma once

#include "cuda/status.hpp"

// This, clusters and st.async are all there from CUDA 12.1.
#define TANDEM_HAS_HOPPER (CUDART_VERSION >= 12010)

namespace tandem::cuda {

/// A kernel that is launched early calls this before it touches global memory.
__device__ inline void await_previous_kernel() {
#if TANDEM_HAS_HOPPER && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Once every block has called this, the next kernel may take its place on the multiprocessors.
__device__ inline void admit_next_kernel() {
#if TANDEM_HAS_HOPPER && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

#if TANDEM_HAS_HOPPER

/// Only for code built for sm_90 or later: older code would not wait.
template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), dim3 blocks, unsigned threads, bool as_cluster,
                  cudaStream_t stream, Arguments... arguments) {
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {blocks.x, 1, 1};
  const cudaLaunchConfig_t config{blocks, threads, 0, stream, attributes, as_cluster ? 2U : 1U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel of the panel");
}

#endif

}  // namespace tandem::cuda
