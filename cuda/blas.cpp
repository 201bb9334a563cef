#include "cuda/blas.hpp"

#include <cstdint>

namespace tandem::cuda {
namespace {

constexpr double kOne = 1;
constexpr double kMinusOne = -1;

// The fast kernels load two elements at a time.
constexpr std::uint32_t kVectorBytes = 16;
// From this many multiplications it pays to do an odd last row or column, such as b, apart.
constexpr Index kLargeProduct = Index{1} << 28;
// The update kernel has large tiles, and overlaps none of C's traffic: it needs many tiles, and depth.
constexpr Index kUpdateElements = Index{1} << 22;
constexpr Index kUpdateDepth = 1024;

using Shape = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

Shape shape_of(ConstView view) {
  const BlasOperand stored(view);
  cublasLtMatrixLayout_t shape = nullptr;
  check(cublasLtMatrixLayoutCreate(&shape, CUDA_R_64F, stored.stored_rows, stored.stored_cols,
                                   stored.leading_dimension),
        "cublasLtMatrixLayoutCreate");
  return Shape(shape);
}

cublasOperation_t operation(const BlasOperand& operand) {
  return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

bool is_aligned(ConstView view) {
  const BlasOperand stored(view);
  return reinterpret_cast<std::uintptr_t>(stored.data) % kVectorBytes == 0 &&
         stored.leading_dimension % 2 == 0;
}

std::optional<cublasLtMatmulAlgo_t> best_for_large_update(cublasLtHandle_t handle,
                                                          cublasLtMatmulDesc_t form) {
  cublasLtMatmulPreference_t preference = nullptr;
  check(cublasLtMatmulPreferenceCreate(&preference), "cublasLtMatmulPreferenceCreate");
  const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owner(preference);
  for (const auto attribute :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    check(cublasLtMatmulPreferenceSetAttribute(preference, attribute, &kVectorBytes, sizeof(kVectorBytes)),
          "cublasLtMatmulPreferenceSetAttribute");
  }
  constexpr Index kEdge = 32768;
  const Shape factor = shape_of({.rows = kEdge, .cols = 2048, .col_stride = kEdge});
  const Shape result = shape_of({.rows = kEdge, .cols = kEdge, .col_stride = kEdge});
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      handle, form, factor.get(), factor.get(), result.get(), result.get(), preference, 1, &best, &found);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) check(status, "cublasLtMatmulAlgoGetHeuristic");
  return found > 0 ? std::optional(best.algo) : std::nullopt;
}

}  // namespace

Blas::Blas(cudaStream_t stream) : stream_(stream), handle_(make_blas(stream)) {
  cublasLtMatmulDesc_t form = nullptr;
  check(cublasLtMatmulDescCreate(&form, CUBLAS_COMPUTE_64F, CUDA_R_64F), "cublasLtMatmulDescCreate");
  nt_form_.reset(form);
  const cublasOperation_t transposed = CUBLAS_OP_T;
  check(cublasLtMatmulDescSetAttribute(form, CUBLASLT_MATMUL_DESC_TRANSB, &transposed, sizeof(transposed)),
        "cublasLtMatmulDescSetAttribute");
  update_kernel_ = best_for_large_update(lt(), form);
}

void Blas::multiply_subtract(ConstView a, ConstView b, View c) {
  if (c.size() < kLargeProduct / a.cols) return as_cublas_chooses(Product::of(a, b, c));
  const Range rows{0, round_down(c.rows, 2)};
  const Range cols{0, round_down(c.cols, 2)};
  const auto part = [&](Range down, Range across) {
    return Product::of(a.row_block(down), b.col_block(across), c.block(down, across));
  };
  as_cublas_chooses(part({0, c.rows}, {cols.end, c.cols}));
  as_cublas_chooses(part({rows.end, c.rows}, cols));
  if (!with_update_kernel(part(rows, cols))) as_cublas_chooses(part(rows, cols));
}

void Blas::as_cublas_chooses(const Product& product) {
  const auto& [a, b, c] = product;
  if (c.empty()) return;
  const BlasOperand left(a);
  if (c.cols == 1) {
    check(cublasDgemv(handle_.get(), operation(left), left.stored_rows, left.stored_cols, &kMinusOne,
                      left.data, left.leading_dimension, b.data, narrow(b.row_stride), &kOne, c.data,
                      narrow(c.row_stride)),
          "cublasDgemv");
    return;
  }
  const BlasOperand right(b);
  check(cublasDgemm(handle_.get(), operation(left), operation(right), narrow(c.rows), narrow(c.cols),
                    narrow(a.cols), &kMinusOne, left.data, left.leading_dimension, right.data,
                    right.leading_dimension, &kOne, c.data, narrow(c.leading_dimension())),
        "cublasDgemm");
}

bool Blas::with_update_kernel(const Product& product) {
  const auto& [a, b, c] = product;
  const bool suits =
      c.size() >= kUpdateElements && a.cols >= kUpdateDepth && a.is_column_major() && !b.is_column_major();
  if (!update_kernel_ || !suits || !is_aligned(a) || !is_aligned(b) || !is_aligned(c)) return false;
  const Shape left = shape_of(a);
  const Shape right = shape_of(b);
  const Shape result = shape_of(c);
  const cublasStatus_t status =
      cublasLtMatmul(lt(), nt_form_.get(), &kMinusOne, a.data, left.get(), b.data, right.get(), &kOne, c.data,
                     result.get(), c.data, result.get(), &*update_kernel_, nullptr, 0, stream_);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
  check(status, "cublasLtMatmul");
  return true;
}

void Blas::multiply_residues(int moduli, const Encoded& a, const Encoded& b, const WholeProducts& products) {
  constexpr std::int32_t kAlpha = 1;
  constexpr std::int32_t kBeta = 0;
  const int rows = narrow(products.rows);
  const int cols = narrow(products.cols);
  const int depth = narrow(a.depth());
  check(cublasGemmStridedBatchedEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, depth, &kAlpha,
                                   a.residues, CUDA_R_8I, depth, a.plane, b.residues, CUDA_R_8I, depth,
                                   b.plane, &kBeta, products.data, CUDA_R_32I, rows, Index{rows} * cols,
                                   moduli, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
        "cublasGemmStridedBatchedEx");
}

void Blas::solve_upper(ConstView u, View x) {
  const BlasOperand stored(u);
  check(cublasDtrsv(handle_.get(), stored.transposed ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
                    operation(stored), CUBLAS_DIAG_NON_UNIT, stored.stored_rows, stored.data,
                    stored.leading_dimension, x.data, narrow(x.row_stride)),
        "cublasDtrsv");
}

}  // namespace tandem::cuda
