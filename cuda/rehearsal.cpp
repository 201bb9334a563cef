#include "cuda/rehearsal.hpp"

namespace tandem::cuda {
namespace {

constexpr Index kThinnest = 32;
constexpr Index kWidestRehearsed = 16384;

// Each is `eighths` of the one before.
std::vector<Index> falling_from(Index most, Index eighths) {
  constexpr Index kUnit = 128;
  std::vector<Index> extents;
  for (Index extent = round_down(most, kUnit); extent > 0; extent = round_down(extent * eighths / 8, kUnit))
    extents.push_back(extent);
  return extents;
}

void add_typical_products(Blas& blas, Index rows, Index depth, double* somewhere) {
  const auto column_major = [&](Index height, Index width) {
    return View{somewhere, height, width, 1, round_up(height, kThinnest), Space::Device};
  };
  const auto row_major = [&](Index height, Index width) { return column_major(width, height).transposed(); };
  const auto update = [&](Index height, Index width, Index inner) {
    blas.multiply_subtract(column_major(height, inner), row_major(inner, width), row_major(height, width));
  };

  // Within the panel and the solve for U. The cores' columns can be of any width, and end with b.
  for (Index inner = depth / 2; inner >= kThinnest; inner /= 2) {
    for (const Index height : falling_from(rows, 6))
      blas.multiply_subtract(column_major(height, inner), column_major(inner, inner),
                             column_major(height, inner));
    for (const Index width : falling_from(kWidestRehearsed, 7)) {
      update(inner, width, inner);
      update(inner, width + 1, inner);
    }
  }
  for (const Index height : falling_from(rows, 4)) {
    for (const Index width : falling_from(kWidestRehearsed, 4)) update(height, width + 1, depth);
  }
}

}  // namespace

void rehearse_products(cudaStream_t stream, Blas& blas, Index rows, Index depth, double* somewhere) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  add_typical_products(blas, rows, depth, somewhere);
  cudaGraph_t recorded = nullptr;
  check(cudaStreamEndCapture(stream, &recorded), "cudaStreamEndCapture");
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(recorded);

  cudaGraphExec_t instantiated = nullptr;
  check(cudaGraphInstantiateWithFlags(&instantiated, graph.get(), 0), "cudaGraphInstantiate");
  const Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable(instantiated);
  check(cudaGraphUpload(executable.get(), stream), "cudaGraphUpload");
  check(cudaStreamSynchronize(stream), "loading cuBLAS's kernels");
}

}  // namespace tandem::cuda
