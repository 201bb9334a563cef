// cuBLAS on one stream, on views.
#pragma once

#include <cublasLt.h>

#include <optional>

#include "cuda/handles.hpp"
#include "cuda/residue_products.hpp"
#include "emulation/modular.hpp"
#include "engine/blas_shapes.hpp"

namespace tandem::cuda {

class Blas {
 public:
  explicit Blas(cudaStream_t stream);

  void multiply_subtract(ConstView a, ConstView b, View c);
  void solve_upper(ConstView u, View x);
  void multiply_residues(int moduli, const Encoded& a, const Encoded& b, const WholeProducts& products);

 private:
  void as_cublas_chooses(const Product& product);
  /// Returns false if the update kernel cannot do it.
  bool with_update_kernel(const Product& product);
  /// A cuBLAS handle is also a cuBLASLt one.
  [[nodiscard]] cublasLtHandle_t lt() const { return reinterpret_cast<cublasLtHandle_t>(handle_.get()); }

  cudaStream_t stream_;
  BlasHandle handle_;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> nt_form_;
  /// What cuBLAS chooses for a very large update. For many smaller ones it chooses kernels that draw more
  /// power for the same work, and so are slower under the GPU's power cap.
  std::optional<cublasLtMatmulAlgo_t> update_kernel_;
};

}  // namespace tandem::cuda
