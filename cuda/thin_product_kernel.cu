// The thin products between a panel's leaves. They are over in microseconds, so what counts is that this
// kernel, unlike cuBLAS's, is launched early, and is small enough to run beside a block of DGEMM.
#include "cuda/early_launch.cuh"
#include "cuda/kernels.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {

#if TANDEM_HAS_HOPPER

namespace {

constexpr int kThreads = 128;
constexpr int kTile = 8;  // the tensor cores multiply 8 x 4 by 4 x 8
constexpr int kTileDepth = 4;
// A warp's tiles.
constexpr int kDown = 2;
constexpr int kAcross = 4;
constexpr int kDeep = 8;  // whose loads are in flight together

constexpr int kBlockRows = kThreads / kWarp * kDown * kTile;
constexpr int kBlockCols = kAcross * kTile;

// Beyond these cuBLAS's better use of the caches wins.
constexpr Index kWidest = 64;
constexpr Index kTallest = 32768;

__device__ void multiply_add(double a, double b, double (&c)[2]) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a), "d"(b));
#endif
}

// Past the edges it reads the last row or column again, which needs no branch.
__device__ double element(ConstView a, int row, int col) {
  return a
      .data[min(row, static_cast<int>(a.rows) - 1) + min(col, static_cast<int>(a.cols) - 1) * a.col_stride];
}

// With room for all the loads in registers.
__global__ void __launch_bounds__(kThreads, 1) thin_product_kernel(ConstView a, ConstView b, View c) {
  // The tensor cores' layout: four lanes share a row of A and C, and a column of B.
  const int line = lane() / kTileDepth;
  const int place = lane() % kTileDepth;
  const int row = static_cast<int>(blockIdx.x) * kBlockRows + warp() * kDown * kTile + line;
  const int first_col = static_cast<int>(blockIdx.y) * kBlockCols;
  double values[kDown][kAcross][2];
  const auto for_my_elements = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < kDown; ++i) {
#pragma unroll
      for (int j = 0; j < 2 * kAcross; ++j)
        visit(values[i][j / 2][j % 2], row + i * kTile, first_col + j / 2 * kTile + 2 * place + j % 2);
    }
  };

  await_previous_kernel();
  admit_next_kernel();
  for_my_elements([&](double& value, int i, int j) { value = element(c, i, j); });
  for (int first = 0; first < a.cols; first += kDeep * kTileDepth) {
    double left[kDeep][kDown];
    double right[kDeep][kAcross];
#pragma unroll
    for (int deep = 0; deep < kDeep; ++deep) {
      const int k = first + deep * kTileDepth + place;
#pragma unroll
      for (int i = 0; i < kDown; ++i) left[deep][i] = element(a, row + i * kTile, k);
#pragma unroll
      for (int j = 0; j < kAcross; ++j) right[deep][j] = element(b, k, first_col + j * kTile + line);
    }
    __syncwarp();  // keeps all the loads ahead of their first use
#pragma unroll
    for (int deep = 0; deep < kDeep; ++deep) {
      const bool inside = first + deep * kTileDepth + place < a.cols;
#pragma unroll
      for (int t = 0; t < kDown * kAcross; ++t) {
        multiply_add(inside ? -left[deep][t % kDown] : 0, inside ? right[deep][t / kDown] : 0,
                     values[t % kDown][t / kDown]);
      }
    }
  }
  for_my_elements([&](double value, int i, int j) {
    if (i < c.rows && j < c.cols) c.data[i + j * c.col_stride] = value;
  });
}

}  // namespace

bool try_thin_product(cudaStream_t stream, const LeafLimits& limits, ConstView a, ConstView b, View c) {
  const bool column_major = a.row_stride == 1 && b.row_stride == 1 && c.row_stride == 1;
  const bool thin = c.cols > 1 && std::max(a.cols, c.cols) <= kWidest && c.rows <= kTallest;
  if (limits.cluster_blocks == 0 || !column_major || !thin) return false;
  const dim3 blocks(static_cast<unsigned>(ceil_div(c.rows, kBlockRows)),
                    static_cast<unsigned>(ceil_div(c.cols, kBlockCols)));
  launch_early(thin_product_kernel, blocks, kThreads, false, stream, a, b, c);
  return true;
}

#else

bool try_thin_product(cudaStream_t /*stream*/, const LeafLimits& /*limits*/, ConstView /*a*/, ConstView /*b*/,
                      View /*c*/) {
  return false;
}

#endif

}  // namespace tandem::cuda
