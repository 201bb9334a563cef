// The INT8 products of emulation on sm_90. Under the power cap it is energy that counts, and this spends less
// than cuBLAS: it multiplies unsigned bytes, shares loads within a cluster, and writes residues, not
// integers.
#include "cuda/kernels.hpp"

#if CUDART_VERSION >= 12050

#include "cuda/driver.hpp"
#include "cuda/hopper.cuh"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

using hopper::Accumulator;
using hopper::kRowBytes;

// A block takes 128 rows of b by 256 of a, for one modulus, and ends: the panel's kernels wait for its place.
// Two groups of warps multiply, and one more warp loads. The two blocks of a cluster share a's rows.
constexpr int kGroups = 2;
constexpr int kPair = 2;
constexpr int kMultiplyingThreads = kGroups * Accumulator::kThreads;
constexpr int kBoxRows = kGroups * Accumulator::kRows;
constexpr int kBoxBytes = kBoxRows * kRowBytes;
constexpr int kStages = 4;
constexpr int kStageBytes = (1 + kPair) * kBoxBytes;
constexpr int kSharedBytes = kStages * kStageBytes + hopper::kGroupBytes;
// The blocks that run at one time cover a square, which has the least to load from memory.
constexpr int kBlocksAcross = 16;
constexpr int kBlocksPerWave = 128;

static_assert(kPair * kBoxRows == Accumulator::kCols && kRowBytes == Encoded::kDepthUnit);

struct Pipeline {
  hopper::Barrier loaded[kStages];
  hopper::Barrier consumed[kStages];  // by both blocks
};

struct Work {
  int a_row;
  int b_row;
  int modulus;
  int steps;
  unsigned stages;  // their address

  __device__ unsigned stage(int step) const { return stages + step % kStages * kStageBytes; }
};

__device__ void load(const CUtensorMap& a, const CUtensorMap& b, const Work& work, Pipeline& pipeline) {
  const int half = static_cast<int>(blockIdx.x) % kPair;
  // A wave starts where the one before it ended, with what is still in the cache.
  const bool backward = (blockIdx.y * gridDim.x + blockIdx.x) / kBlocksPerWave % 2 == 1;
  for (int step = 0; step < work.steps; ++step) {
    const int k = (backward ? work.steps - 1 - step : step) * kRowBytes;
    hopper::Barrier& loaded = pipeline.loaded[step % kStages];
    pipeline.consumed[step % kStages].await(step / kStages - 1);
    loaded.arrive_and_announce(kStageBytes);
    hopper::load_box(work.stage(step), b, {k, work.b_row, work.modulus}, loaded);
    hopper::load_box_for_pair(work.stage(step) + (1 + half) * kBoxBytes, a,
                              {k, work.a_row + half * kBoxRows, work.modulus}, loaded);
  }
}

__device__ void multiply(const Work& work, Pipeline& pipeline, Accumulator& accumulator) {
  const int group = static_cast<int>(threadIdx.x) / Accumulator::kThreads;
  const int member = static_cast<int>(threadIdx.x) % Accumulator::kThreads;
  for (int step = 0; step < work.steps; ++step) {
    pipeline.loaded[step % kStages].await(step / kStages);
    accumulator.start_product(work.stage(step) + group * kBoxBytes / kGroups, work.stage(step) + kBoxBytes);
    Accumulator::await_all_but_last();
    if (step > 0 && member < kPair) pipeline.consumed[(step - 1) % kStages].arrive_in(member);
  }
  accumulator.await_all();
}

__device__ void store(const Accumulator& accumulator, const Work& work, const Modulus& modulus,
                      const ReducedProducts& products) {
  const auto word = [&](int first) {
    const auto byte = [&](int i) { return modulus.reduce(accumulator.sums[first + i]); };
    return pack_bytes(byte(0), byte(1), byte(4), byte(5));
  };
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int col = work.b_row + warp() * 16 + half * 8 + lane() / 4;
    if (col >= products.cols) continue;
    auto* const line = reinterpret_cast<uint2*>(products.column(work.modulus, col) + work.a_row) + lane() % 4;
#pragma unroll
    for (int run = 0; run < Accumulator::kCols / ReducedProducts::kRun; ++run) {
      if (work.a_row + run * ReducedProducts::kRun < products.rows)
        __stcs(line + 4 * run, {word(16 * run + 2 * half), word(16 * run + 2 * half + 8)});
    }
  }
}

__global__ void __cluster_dims__(kPair, 1, 1) __launch_bounds__(kMultiplyingThreads + kWarp, 1)
    product_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                   const __grid_constant__ Moduli moduli, int steps, ReducedProducts products) {
  extern __shared__ char memory[];
  __shared__ Pipeline pipeline;
  const unsigned bands = gridDim.z / moduli.count;
  const Work work{static_cast<int>(blockIdx.y) * Accumulator::kCols,
                  static_cast<int>(blockIdx.z % bands * gridDim.x + blockIdx.x) * kBoxRows,
                  static_cast<int>(blockIdx.z / bands), steps,
                  static_cast<unsigned>(round_up(hopper::shared_address(memory), hopper::kGroupBytes))};
  if (threadIdx.x < kStages) {
    pipeline.loaded[threadIdx.x].initialise(1);
    pipeline.consumed[threadIdx.x].initialise(kPair * kGroups);
  }
  hopper::synchronise_cluster();

  if (threadIdx.x < kMultiplyingThreads) {
    Accumulator accumulator;
    multiply(work, pipeline, accumulator);
    const Modulus modulus = moduli.each[work.modulus];
    store(accumulator, work, modulus, products);
  } else if (lane() == 0) {
    load(a, b, work, pipeline);
  }
  hopper::synchronise_cluster();  // the other block may still arrive at this one's barriers
}

CUtensorMap tensor_of(const Encoded& rows, int moduli) {
  const auto size = [](Index value) { return static_cast<cuuint64_t>(value); };
  const cuuint64_t extents[]{size(rows.depth()), size(rows.values.rows), size(moduli)};
  const cuuint64_t strides[]{size(rows.depth()), size(rows.plane)};
  const cuuint32_t box[]{kRowBytes, kBoxRows, 1};
  const cuuint32_t steps[]{1, 1, 1};
  CUtensorMap tensor;
  const CUresult status = driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled", 12000)(
      &tensor, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, rows.residues, extents, strides, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS)
    throw std::runtime_error("cuTensorMapEncodeTiled gave error " + std::to_string(status));
  return tensor;
}

}  // namespace

bool has_residue_product_kernel() { return true; }

void multiply_residues(cudaStream_t stream, const Moduli& moduli, const Encoded& a, const Encoded& b,
                       const ReducedProducts& products) {
  const Index across = ceil_div(b.values.rows, kBoxRows);
  const Index bands = ceil_div(across, kBlocksAcross);
  const dim3 blocks(round_up(ceil_div(across, bands), kPair), ceil_div(a.values.rows, Accumulator::kCols),
                    bands * moduli.count);
  check(cudaFuncSetAttribute(product_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes),
        "cudaFuncSetAttribute");
  product_kernel<<<blocks, kMultiplyingThreads + kWarp, kSharedBytes, stream>>>(
      tensor_of(a, moduli.count), tensor_of(b, moduli.count), moduli, static_cast<int>(a.depth() / kRowBytes),
      products);
  check(cudaGetLastError(), "launching a product of residues");
}

}  // namespace tandem::cuda

#else

namespace tandem::cuda {

bool has_residue_product_kernel() { return false; }

void multiply_residues(cudaStream_t, const Moduli&, const Encoded&, const Encoded&, const ReducedProducts&) {
  throw std::logic_error("this toolkit cannot build the product of residues");
}

}  // namespace tandem::cuda

#endif
