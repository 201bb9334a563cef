// CUDA loads a kernel at its first launch, and for that waits until the whole GPU is idle: beside a trailing
// update, the panel or the cores would stand still for a step. Which kernels cuBLAS takes depends on the
// shapes.
#pragma once

#include "cuda/blas.hpp"

namespace tandem::cuda {

/// Loads the kernels for a range of the products in an LU of up to `rows` local rows, in steps of up to
/// `depth`. They are recorded in a graph that never runs, so `somewhere` is neither read nor written.
void rehearse_products(cudaStream_t stream, Blas& blas, Index rows, Index depth, double* somewhere);

}  // namespace tandem::cuda
