// For going through the launches of an LU's products without running them.
#pragma once

#include <vector>

#include "cuda/status.hpp"
#include "engine/blas_shapes.hpp"

namespace tandem::cuda {

/// While it lives, work on the stream is recorded instead of run. Then it is thrown away.
class Rehearsal {
 public:
  explicit Rehearsal(cudaStream_t stream);
  ~Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

 private:
  cudaStream_t stream_;
};

/// A range of the shapes in the panels, the solves for U and the updates. All point at `somewhere`.
std::vector<Product> typical_products(Index rows, Index depth, double* somewhere);

}  // namespace tandem::cuda
