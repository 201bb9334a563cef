// Forward substitution with a small unit lower triangle: one kernel that ends soon, for the panel and
// the look-ahead, and one that does the most per multiprocessor, for the trailing columns.
#include "cuda/early_launch.cuh"
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kWarps = kThreads / kWarp;
constexpr int kStage = 16;  // columns of L in shared memory at a time
constexpr int kBatch = 8;

// A warp holds a column of B in registers, with row 32 g + lane in group g. For each column of L it
// passes that row of the solution round with a shuffle. The next columns of L are fetched meanwhile.
template <int kGroups>
__global__ void __launch_bounds__(kThreads) solve_kernel(ConstView l, View b) {
  __shared__ double staged[kStage][kGroups * kWarp];
  const int rows = static_cast<int>(l.rows);
  const Index col = Index{blockIdx.x} * kWarps + warp();

  double fetched[kGroups][kStage / kWarps];
  const auto fetch = [&](int first_group, int first_k) {
#pragma unroll
    for (int i = 0; i < kStage / kWarps; ++i) {
      const int k = first_k + i * kWarps + warp();
      const double* column = l.data + k * l.col_stride + lane();
#pragma unroll
      for (int g = 0; g < kGroups; ++g) {
        const int row = g * kWarp + lane();
        if (g >= first_group) fetched[g][i] = k < row && row < rows ? column[g * kWarp] : 0;
      }
    }
  };
  await_previous_kernel();
  fetch(0, 0);

  double x[kGroups];
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    const int row = g * kWarp + lane();
    x[g] = row < rows && col < b.cols ? b(row, col) : 0;
  }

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

#pragma unroll 1
      for (int first = 0; first < kStage; first += kBatch) {
        double multipliers[kBatch][kGroups];  // read first, so that the chain of shuffles never waits for one
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
#pragma unroll
          for (int g = group; g < kGroups; ++g) multipliers[k][g] = staged[first + k][g * kWarp + lane()];
        }
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          const double solved = __shfl_sync(kAllLanes, x[group], (first_k + first + k) % kWarp);
#pragma unroll
          for (int g = group; g < kGroups; ++g) x[g] -= multipliers[k][g] * solved;
        }
      }
    }
  }

#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    if (const int row = g * kWarp + lane(); row < rows && col < b.cols) b(row, col) = x[g];
  }
}

constexpr int kWideRows = 64;
constexpr int kPhase = 16;

// Solves rows kFirst and on. The current row is always x[0]: the update shifts the rest down, which keeps
// the code small. Each phase has fewer rows left to update.
template <int kFirst>
__device__ void solve_from(double (&x)[kWideRows], const double (&below)[kWideRows][kWideRows],
                           double* element, Index stride, int rows) {
#pragma unroll 1
  for (int k = kFirst; k < min(rows, kFirst + kPhase); ++k, element += stride) {
    const double solved = *element = x[0];
#pragma unroll
    for (int i = 0; i < kWideRows - kFirst - 1; ++i) x[i] = x[i + 1] - below[k][i] * solved;
  }
  if constexpr (kFirst + kPhase < kWideRows) solve_from<kFirst + kPhase>(x, below, element, stride, rows);
}

// A thread holds a whole column of a row-major B in registers.
__global__ void __launch_bounds__(kThreads, 3) wide_solve_kernel(ConstView l, View b) {
  __shared__ __align__(16) double below[kWideRows][kWideRows];  // each column of L, from under the diagonal
  const int rows = static_cast<int>(l.rows);
#pragma unroll 16
  for (int cell = threadIdx.x; cell < kWideRows * kWideRows; cell += kThreads) {
    const int k = cell / kWideRows;
    const int i = cell % kWideRows;
    below[k][i] = k + 1 + i < rows ? l.data[k + 1 + i + k * l.col_stride] : 0;
  }
  const Index col = Index{blockIdx.x} * kThreads + threadIdx.x;
  const double* element = b.data + min(col, b.cols - 1);
  double x[kWideRows];
#pragma unroll
  for (int row = 0; row < kWideRows; ++row, element += b.row_stride) x[row] = row < rows ? *element : 0;
  __syncthreads();
  if (col < b.cols) solve_from<0>(x, below, b.data + col, b.row_stride, rows);
}

bool is_wide(ConstView b) { return b.col_stride == 1 && b.cols > 1024; }

}  // namespace

Index widest_substitution(ConstView b) { return is_wide(b) ? kWideRows : 8 * kWarp; }

void solve_unit_lower(cudaStream_t stream, [[maybe_unused]] const LeafLimits& limits, ConstView l, View b) {
  auto kernel = l.rows > 2 * kWarp ? (l.rows > 4 * kWarp ? solve_kernel<8> : solve_kernel<4>)
                                   : (l.rows > kWarp ? solve_kernel<2> : solve_kernel<1>);
  if (is_wide(b)) kernel = wide_solve_kernel;
  const auto blocks = static_cast<unsigned>(ceil_div(b.cols, is_wide(b) ? kThreads : kWarps));
#if TANDEM_HAS_HOPPER
  if (limits.cluster_blocks > 0 && !is_wide(b))
    return launch_early(kernel, blocks, kThreads, false, stream, l, b);
#endif
  kernel<<<blocks, kThreads, 0, stream>>>(l, b);
  check(cudaGetLastError(), "launching a triangular solve");
}

}  // namespace tandem::cuda
