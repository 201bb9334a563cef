// The passes before and after the INT8 products. emulation/modular.hpp has their arithmetic.
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

// A warp takes 8 rows and 4 runs of 16 elements, so that it reads and writes whole sectors in either layout.
constexpr int kRowsPerWarp = 8;
constexpr int kRunsPerWarp = kWarp / kRowsPerWarp;
constexpr int kRun = sizeof(uint4);

constexpr int kMeasuringThreads = 512;
constexpr int kMeasuredRows = 16;

// Adds up in a fixed order, so that results repeat.
__global__ void __launch_bounds__(kMeasuringThreads) units_kernel(Moduli moduli, Encoded rows) {
  constexpr int kParts = kMeasuringThreads / kMeasuredRows;
  __shared__ Magnitudes parts[kParts][kMeasuredRows];
  const ConstView values = rows.values;
  const int thread = static_cast<int>(threadIdx.x);
  const int slot = values.col_stride == 1 ? thread / kParts : thread % kMeasuredRows;
  const int part = values.col_stride == 1 ? thread % kParts : thread / kMeasuredRows;
  const Index row = Index{blockIdx.x} * kMeasuredRows + slot;

  Magnitudes sum{};
  if (row < values.rows) {
#pragma unroll 8
    for (Index k = part; k < values.cols; k += kParts) sum.add(values(row, k));
  }
  parts[part][slot] = sum;
  __syncthreads();
  if (part > 0 || row >= values.rows) return;
  for (int other = 1; other < kParts; ++other) sum.add(parts[other][slot]);
  rows.units[row] = sum.unit(values.cols, moduli);
}

constexpr int kWarpsAlong = Encoded::kDepthUnit / (kRunsPerWarp * kRun);
constexpr int kEncodingThreads = 256;
constexpr int kEncodedRows = kEncodingThreads / kWarp / kWarpsAlong * kRowsPerWarp;

__global__ void __launch_bounds__(kEncodingThreads) residues_kernel(Moduli moduli, Encoded rows) {
  const ConstView values = rows.values;
  const Index row =
      Index{blockIdx.x} * kEncodedRows + warp() / kWarpsAlong * kRowsPerWarp + lane() / kRunsPerWarp;
  const Index first =
      blockIdx.y * Encoded::kDepthUnit + (warp() % kWarpsAlong * kRunsPerWarp + lane() % kRunsPerWarp) * kRun;
  if (row >= values.rows) return;

  double elements[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) elements[k] = first + k < values.cols ? values(row, first + k) : 0;
  const Rounder round(rows.units[row]);
  std::int64_t integers[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) integers[k] = round(elements[k]);

#pragma unroll
  for (int m = 0; m < kMostModuli; ++m) {
    if (m >= moduli.count) break;
    const auto word = [&](int k) {
      const auto byte = [&](int i) {
        return static_cast<unsigned>(moduli.each[m].residue_of(integers[k + i]));
      };
      return __byte_perm(__byte_perm(byte(0), byte(1), 0x40), __byte_perm(byte(2), byte(3), 0x40), 0x5410);
    };
    *reinterpret_cast<uint4*>(rows.row(m, row) + first) = {word(0), word(4), word(8), word(12)};
  }
}

constexpr int kRebuildingThreads = 128;
constexpr int kRebuilt = sizeof(int4) / sizeof(int);

__global__ void __launch_bounds__(kRebuildingThreads)
    rebuild_kernel(Moduli moduli, Encoded a, Encoded b, View c, const std::int32_t* products) {
  const Index first = (Index{blockIdx.x} * kRebuildingThreads + threadIdx.x) * kRebuilt;
  const Index col = blockIdx.y;
  if (first >= c.rows) return;

  // All loads come first, and are marked as the last use of their lines.
  const auto* mine = reinterpret_cast<const int4*>(products + col * a.padded_rows() + first);
  const Index plane = a.padded_rows() * b.padded_rows() / kRebuilt;
  int4 loaded[kMostModuli];
#pragma unroll
  for (int m = 0; m < kMostModuli; ++m) {
    if (m < kFewestModuli || m < moduli.count) loaded[m] = __ldcs(mine + m * plane);
  }
  double* const result = &c(first, col);
  double old[kRebuilt];
#pragma unroll
  for (int i = 0; i < kRebuilt; ++i) old[i] = first + i < c.rows ? result[i] : 0;

  Rebuilt rebuilt[kRebuilt];
#pragma unroll
  for (int m = 0; m < kMostModuli; ++m) {
    if (m >= kFewestModuli && m >= moduli.count) break;
    rebuilt[0].add(loaded[m].x, moduli.each[m]);
    rebuilt[1].add(loaded[m].y, moduli.each[m]);
    rebuilt[2].add(loaded[m].z, moduli.each[m]);
    rebuilt[3].add(loaded[m].w, moduli.each[m]);
  }
#pragma unroll
  for (int i = 0; i < kRebuilt; ++i) {
    if (first + i < c.rows) old[i] -= dot_product(a, first + i, b, col, rebuilt[i], moduli);
  }
#pragma unroll
  for (int i = 0; i < kRebuilt; ++i) {
    if (first + i < c.rows) result[i] = old[i];
  }
}

unsigned blocks_over(Index extent, Index per_block) {
  return static_cast<unsigned>(ceil_div(extent, per_block));
}

}  // namespace

void encode(cudaStream_t stream, const Moduli& moduli, const Encoded& rows) {
  units_kernel<<<blocks_over(rows.values.rows, kMeasuredRows), kMeasuringThreads, 0, stream>>>(moduli, rows);
  check(cudaGetLastError(), "launching the scaling of a factor");
  const dim3 blocks(blocks_over(rows.values.rows, kEncodedRows),
                    blocks_over(rows.depth(), Encoded::kDepthUnit));
  residues_kernel<<<blocks, kEncodingThreads, 0, stream>>>(moduli, rows);
  check(cudaGetLastError(), "launching the encoding of a factor");
}

void subtract_rebuilt(cudaStream_t stream, const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                      const std::int32_t* products) {
  const dim3 blocks(blocks_over(c.rows, kRebuildingThreads * kRebuilt), blocks_over(c.cols, 1));
  rebuild_kernel<<<blocks, kRebuildingThreads, 0, stream>>>(moduli, a, b, c, products);
  check(cudaGetLastError(), "launching the rebuilding of a product");
}

}  // namespace tandem::cuda
