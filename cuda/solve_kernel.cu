// Forward substitution with a small unit lower triangle: one kernel that ends soon, for the panel and
// the look-ahead, and one that does the most per multiprocessor, for the trailing columns.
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

// A thread holds a whole column of a row-major B in registers.
__global__ void __launch_bounds__(kThreads, 3) wide_solve_kernel(ConstView l, View b) {
  __shared__ __align__(16) double staged[kWideRows][kWideRows];
  const int rows = static_cast<int>(l.rows);
  const Index col = Index{blockIdx.x} * kThreads + threadIdx.x;
#pragma unroll 16
  for (int i = threadIdx.x; i < kWideRows * kWideRows; i += kThreads) {
    const int k = i / kWideRows;
    const int row = i % kWideRows;
    staged[k][row] = k < row && row < rows ? l.data[row + k * l.col_stride] : 0;
  }
  double x[kWideRows];
#pragma unroll
  for (int row = 0; row < kWideRows; ++row)
    x[row] = row < rows && col < b.cols ? b.data[row * b.row_stride + col] : 0;
  __syncthreads();

  double* element = b.data + col;
#pragma unroll
  for (int k = 0; k < kWideRows; ++k) {
    __syncwarp();  // keeps the compiler from reading so far ahead in L that it runs out of registers
    if (k < rows && col < b.cols) *element = x[k];
    element += b.row_stride;
#pragma unroll
    for (int row = k + 1; row < kWideRows; ++row) x[row] -= staged[k][row] * x[k];
  }
}

bool is_wide(ConstView b) {
  return b.col_stride == 1 && b.cols > (getenv("X_SW") ? atoi(getenv("X_SW")) : 1024);
}

}  // namespace

Index widest_substitution(ConstView b) { return is_wide(b) ? kWideRows : 8 * kWarp; }

void solve_unit_lower(cudaStream_t stream, ConstView l, View b) {
  auto kernel = l.rows > 2 * kWarp ? (l.rows > 4 * kWarp ? solve_kernel<8> : solve_kernel<4>)
                                   : (l.rows > kWarp ? solve_kernel<2> : solve_kernel<1>);
  if (is_wide(b)) kernel = wide_solve_kernel;
  kernel<<<static_cast<unsigned>(ceil_div(b.cols, is_wide(b) ? kThreads : kWarps)), kThreads, 0, stream>>>(l,
                                                                                                           b);
  check(cudaGetLastError(), "launching a triangular solve");
}

}  // namespace tandem::cuda
