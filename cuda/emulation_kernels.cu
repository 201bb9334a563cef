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

template <bool kCentred>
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
      const auto byte = [&](int i) -> unsigned {
        const unsigned residue = moduli.each[m].residue_of(integers[k + i]);
        return kCentred ? moduli.each[m].centred(residue) : residue;
      };
      return pack_bytes(byte(0), byte(1), byte(2), byte(3));
    };
    *reinterpret_cast<uint4*>(rows.row(m, row) + first) = {word(0), word(4), word(8), word(12)};
  }
}

// A thread rebuilds two pairs of rows of one column, which ReducedProducts has in one word.
constexpr int kRebuildingThreads = 128;
constexpr int kRebuilt = 4;
constexpr int kPairDistance = 8;

// These loads are the last use of their lines.
__device__ int4 load(const WholeProducts& products, int modulus, Index first, Index col) {
  const auto* pairs = reinterpret_cast<const int2*>(products.column(modulus, col) + first);
  const int2 upper = __ldcs(pairs);
  const int2 lower = __ldcs(pairs + kPairDistance / 2);
  return {upper.x, upper.y, lower.x, lower.y};
}

__device__ uchar4 load(const ReducedProducts& products, int modulus, Index first, Index col) {
  const Index place = (first & -ReducedProducts::kRun) + first % kPairDistance * 4 + (first & 16) / 4;
  return __ldcs(reinterpret_cast<const uchar4*>(products.column(modulus, col) + place));
}

template <class Products>
__global__ void __launch_bounds__(kRebuildingThreads)
    rebuild_kernel(Moduli moduli, Encoded a, Encoded b, View c, Products products) {
  const unsigned thread = blockIdx.x * kRebuildingThreads + threadIdx.x;
  const Index first = thread / 4 * 2 * kPairDistance + thread % 4 * 2;
  const Index col = blockIdx.y;
  if (first >= c.rows) return;

  // All loads come first, to be under way together.
  decltype(load(products, 0, 0, 0)) loaded[kMostModuli];
#pragma unroll
  for (int m = 0; m < kMostModuli; ++m) {
    if (m < kFewestModuli || m < moduli.count) loaded[m] = load(products, m, first, col);
  }
  const auto offset = [](int i) { return i / 2 * kPairDistance + i % 2; };
  double* const result = &c(first, col);
  const bool in_pairs = first + offset(kRebuilt - 1) < c.rows &&
                        reinterpret_cast<std::uintptr_t>(result) % sizeof(double2) == 0;
  double2* const pairs = reinterpret_cast<double2*>(result);
  const double2 upper = in_pairs ? pairs[0] : double2{};
  const double2 lower = in_pairs ? pairs[kPairDistance / 2] : double2{};

  Rebuilt rebuilt[kRebuilt];
#pragma unroll
  for (int m = 0; m < kMostModuli; ++m) {
    if (m >= kFewestModuli && m >= moduli.count) break;
    rebuilt[0].add(loaded[m].x, moduli.each[m]);
    rebuilt[1].add(loaded[m].y, moduli.each[m]);
    rebuilt[2].add(loaded[m].z, moduli.each[m]);
    rebuilt[3].add(loaded[m].w, moduli.each[m]);
  }
  const auto product = [&](int i) { return dot_product(a, first + offset(i), b, col, rebuilt[i], moduli); };
  if (in_pairs) {
    const double2 new_upper{upper.x - product(0), upper.y - product(1)};
    pairs[kPairDistance / 2] = {lower.x - product(2), lower.y - product(3)};
    pairs[0] = new_upper;
    return;
  }
#pragma unroll
  for (int i = 0; i < kRebuilt; ++i) {
    if (first + offset(i) < c.rows) result[offset(i)] -= product(i);
  }
}

unsigned blocks_over(Index extent, Index per_block) {
  return static_cast<unsigned>(ceil_div(extent, per_block));
}

}  // namespace

void encode(cudaStream_t stream, const Moduli& moduli, const Encoded& rows, bool centred) {
  units_kernel<<<blocks_over(rows.values.rows, kMeasuredRows), kMeasuringThreads, 0, stream>>>(moduli, rows);
  check(cudaGetLastError(), "launching the scaling of a factor");
  const dim3 blocks(blocks_over(rows.values.rows, kEncodedRows),
                    blocks_over(rows.depth(), Encoded::kDepthUnit));
  const auto kernel = centred ? residues_kernel<true> : residues_kernel<false>;
  kernel<<<blocks, kEncodingThreads, 0, stream>>>(moduli, rows);
  check(cudaGetLastError(), "launching the encoding of a factor");
}

template <class Products>
void subtract_rebuilt(cudaStream_t stream, const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                      const Products& products) {
  const dim3 blocks(blocks_over(c.rows, kRebuildingThreads * kRebuilt), blocks_over(c.cols, 1));
  rebuild_kernel<<<blocks, kRebuildingThreads, 0, stream>>>(moduli, a, b, c, products);
  check(cudaGetLastError(), "launching the rebuilding of a product");
}

template void subtract_rebuilt(cudaStream_t, const Moduli&, const Encoded&, const Encoded&, View,
                               const WholeProducts&);
template void subtract_rebuilt(cudaStream_t, const Moduli&, const Encoded&, const Encoded&, View,
                               const ReducedProducts&);

}  // namespace tandem::cuda
