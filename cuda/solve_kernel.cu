// Forward substitution with a small unit lower triangle.
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kWarps = kThreads / kWarp;
constexpr int kStage = 16;  // columns of L in shared memory at a time

// A warp holds kCols columns of B in registers, with row 32 g + lane in group g. For each column of L it
// passes that row of the solution round with a shuffle. The next columns of L are fetched meanwhile.
template <int kGroups, int kCols>
__global__ void __launch_bounds__(kThreads) solve_kernel(ConstView l, View b) {
  __shared__ double staged[kStage][kGroups * kWarp];
  const int rows = static_cast<int>(l.rows);
  const Index first_col = (Index{blockIdx.x} * kWarps + warp()) * kCols;

  double fetched[kGroups][kStage / kWarps];
  const auto fetch = [&](int first_group, int first_k) {
#pragma unroll
    for (int g = 0; g < kGroups; ++g) {
#pragma unroll
      for (int i = 0; i < kStage / kWarps; ++i) {
        const int row = g * kWarp + lane();
        const int k = first_k + i * kWarps + warp();
        if (g >= first_group) fetched[g][i] = k < row && row < rows ? l.data[row + k * l.col_stride] : 0;
      }
    }
  };
  fetch(0, 0);

  double x[kGroups][kCols];
  const auto for_my_elements = [&](auto visit) {
#pragma unroll
    for (int g = 0; g < kGroups; ++g) {
#pragma unroll
      for (int c = 0; c < kCols; ++c) {
        const int row = g * kWarp + lane();
        visit(x[g][c], row < rows && first_col + c < b.cols ? &b(row, first_col + c) : nullptr);
      }
    }
  };
  for_my_elements([](double& value, const double* element) { value = element != nullptr ? *element : 0; });

#pragma unroll
  for (int group = 0; group < kGroups; ++group) {
#pragma unroll 1
    for (int first_k = group * kWarp; first_k < min(rows, (group + 1) * kWarp); first_k += kStage) {
      __syncthreads();
#pragma unroll
      for (int g = group; g < kGroups; ++g) {
#pragma unroll
        for (int i = 0; i < kStage / kWarps; ++i)
          staged[i * kWarps + warp()][g * kWarp + lane()] = fetched[g][i];
      }
      __syncthreads();
      fetch(group, first_k + kStage);

#pragma unroll 4
      for (int k = 0; k < kStage; ++k) {
        double solved[kCols];
#pragma unroll
        for (int c = 0; c < kCols; ++c)
          solved[c] = __shfl_sync(kAllLanes, x[group][c], (first_k + k) % kWarp);
#pragma unroll
        for (int g = group; g < kGroups; ++g) {
          const double multiplier = staged[k][g * kWarp + lane()];
#pragma unroll
          for (int c = 0; c < kCols; ++c) x[g][c] -= multiplier * solved[c];
        }
      }
    }
  }

  for_my_elements([](double value, double* element) {
    if (element != nullptr) *element = value;
  });
}

template <int kGroups, int kCols>
void launch(cudaStream_t stream, ConstView l, View b) {
  solve_kernel<kGroups, kCols>
      <<<static_cast<unsigned>(ceil_div(b.cols, kWarps * kCols)), kThreads, 0, stream>>>(l, b);
  check(cudaGetLastError(), "launching a triangular solve");
}

}  // namespace

void solve_unit_lower(cudaStream_t stream, ConstView l, View b) {
  constexpr int kMostGroups = kWidestSubstitution / kWarp;
  // Few columns a warp end soonest; many share the reading of L.
  if (b.cols > 1024) return launch<kMostGroups, 4>(stream, l, b);
  if (l.rows > 4 * kWarp) return launch<kMostGroups, 2>(stream, l, b);
  if (l.rows > 2 * kWarp) return launch<4, 2>(stream, l, b);
  if (l.rows > kWarp) return launch<2, 1>(stream, l, b);
  launch<1, 1>(stream, l, b);
}

}  // namespace tandem::cuda
