// Kernels that generate the matrix and measure it.
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

constexpr int kThreads = 256;

// A block fills a square. Each thread finds the state of one row for all, and the jump of its own column.
__global__ void __launch_bounds__(kThreads) generate_kernel(View a, SystemBlock block) {
  __shared__ std::uint64_t states[kThreads];
  const Index squares_across = ceil_div(a.cols, kThreads);
  const Index top = blockIdx.x / squares_across * kThreads;
  const Index col = blockIdx.x % squares_across * kThreads + threadIdx.x;
  states[threadIdx.x] = block.row_state(top + threadIdx.x);
  __syncthreads();
  if (col >= a.cols) return;
  const Jump jump = block.column_jump(col);
  for (int i = 0; i < kThreads && top + i < a.rows; ++i)
    a(top + i, col) = 0.5 - __ull2double_rn(jump(states[i])) * 0x1p-64;
}

// `kLanes` threads share a row. No atomics, so the sums are the same in every run.
template <int kLanes>
__global__ void __launch_bounds__(kThreads) row_sums_kernel(ConstView a, View sums) {
  const Index row = (Index{blockIdx.x} * kThreads + threadIdx.x) / kLanes;
  if (row >= a.rows) return;
  double sum = 0;
#pragma unroll 16
  for (Index col = threadIdx.x % kLanes; col < a.cols; col += kLanes) sum += fabs(a(row, col));
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(kAllLanes, sum, distance);
  if (threadIdx.x % kLanes == 0) sums(row) += sum;
}

}  // namespace

void generate(cudaStream_t stream, View a, const SystemBlock& block) {
  const auto blocks = static_cast<unsigned>(ceil_div(a.rows, kThreads) * ceil_div(a.cols, kThreads));
  generate_kernel<<<blocks, kThreads, 0, stream>>>(a, block);
  check(cudaGetLastError(), "launching the generator");
}

void add_absolute_row_sums(cudaStream_t stream, ConstView a, View sums) {
  const auto blocks = [&](int lanes) { return static_cast<unsigned>(ceil_div(a.rows * lanes, kThreads)); };
  if (a.is_column_major()) {
    row_sums_kernel<1><<<blocks(1), kThreads, 0, stream>>>(a, sums);
  } else {
    row_sums_kernel<kWarp><<<blocks(kWarp), kThreads, 0, stream>>>(a, sums);
  }
  check(cudaGetLastError(), "launching the row sums");
}

}  // namespace tandem::cuda
