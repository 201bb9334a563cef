#include "cuda/rehearsal.hpp"

namespace tandem::cuda {
namespace {

constexpr Index kThinnest = 32;
constexpr Index kWidestRehearsed = 16384;

// Each is two thirds of the one before, and every other one is odd, as a chunk is that ends with b.
std::vector<Index> falling_from(Index most) {
  constexpr Index kUnit = 128;
  std::vector<Index> extents;
  for (Index extent = most; extent >= kUnit; extent = extent * 2 / 3)
    extents.push_back(round_down(extent, kUnit) + std::ssize(extents) % 2);
  return extents;
}

}  // namespace

Rehearsal::Rehearsal(cudaStream_t stream) : stream_(stream) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
}

// A failure has already been thrown by the launch that caused it.
Rehearsal::~Rehearsal() {
  cudaGraph_t graph = nullptr;
  if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) static_cast<void>(cudaGraphDestroy(graph));
}

std::vector<Product> typical_products(Index rows, Index depth, double* somewhere) {
  const auto column_major = [&](Index height, Index width) {
    return View{somewhere, height, width, 1, round_up(height, kThinnest), Space::Device};
  };
  const auto row_major = [&](Index height, Index width) { return column_major(width, height).transposed(); };
  std::vector<Product> products;
  const auto add_update = [&](Index height, Index width, Index inner) {
    products.push_back({column_major(height, inner), row_major(inner, width), row_major(height, width)});
  };

  for (Index inner = depth; inner >= kThinnest; inner /= 2) {
    for (const Index height : falling_from(rows))
      products.push_back(
          {column_major(height, inner), column_major(inner, inner), column_major(height, inner)});
    for (const Index width : falling_from(kWidestRehearsed)) add_update(inner, width, inner);
  }
  for (const Index height : falling_from(rows)) {
    for (const Index width : falling_from(kWidestRehearsed)) add_update(height, width, depth);
  }
  return products;
}

}  // namespace tandem::cuda
