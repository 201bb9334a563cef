// The instructions of sm_90a that feed its tensor cores. Shared memory is addressed by offset.
#pragma once

#include <cuda.h>

#include <cstdint>

namespace tandem::cuda::hopper {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ inline void synchronise_cluster() {
  __syncwarp();
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

/// A phase ends when so many threads have arrived, and all the bytes that they announced.
class Barrier {
 public:
  /// Others may use it after synchronise_cluster().
  __device__ void initialise(int arrivals) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(address()),
        "r"(arrivals)
        : "memory");
  }
  __device__ void arrive_and_announce(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes)
                 : "memory");
  }
  /// At the barrier in the same place in that block of the cluster.
  __device__ void arrive_in(int block) {
    asm volatile(
        "{.reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [there];}" ::"r"(address()),
        "r"(block)
        : "memory");
  }
  /// Phase -1 has ended from the start.
  __device__ void await(int phase) const {
    asm volatile(
        "{.reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
        "@!ended bra again;}" ::"r"(address()),
        "r"(phase & 1)
        : "memory");
  }
  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

/// Starts to copy the box at `corner`. What lies outside the tensor arrives as zeros.
__device__ inline void load_box(unsigned to, const CUtensorMap& tensor, int3 corner, Barrier& arrived) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&tensor), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(arrived.address())
      : "memory");
}

/// The same, into both blocks of a cluster.
__device__ inline void load_box_for_pair(unsigned to, const CUtensorMap& tensor, int3 corner,
                                         Barrier& arrived) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&tensor), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(arrived.address()),
      "h"(std::uint16_t{0b11})
      : "memory");
}

/// Boxes have rows of this many bytes, swizzled in groups of 8 rows, and are aligned to such a group.
constexpr int kRowBytes = 128;
constexpr int kGroupBytes = 8 * kRowBytes;

__device__ inline std::uint64_t describe_operand(unsigned address) {
  constexpr std::uint64_t kSwizzled = 1ULL << 62 | std::uint64_t{kGroupBytes / 16} << 32 | 1U << 16;
  return kSwizzled | (address & 0x3ffffU) / 16;
}

/// A 64 x 256 block of sums, spread over the four warps of a group. Warp w has rows 16 w and on. Of those,
/// sums[4 j + 2 h + i] is in row lane / 4 + 8 h, and in column 8 j + 2 (lane % 4) + i.
struct Accumulator {
  static constexpr int kThreads = 128;
  static constexpr int kRows = 64;
  static constexpr int kCols = 256;
  static constexpr int kDepth = 32;

  unsigned sums[kRows * kCols / kThreads] = {};

  /// Starts sums += left transposed(right), for boxes of unsigned bytes.
  __device__ void start_product(unsigned left, unsigned right) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < kRowBytes; k += kDepth)
      start_slice(describe_operand(left) + k / 16, describe_operand(right) + k / 16);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  __device__ static void await_all_but_last() {
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }

  __device__ void await_all() {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    // Keeps the compiler from reading the sums any sooner.
#pragma unroll
    for (unsigned& sum : sums) asm volatile("" : "+r"(sum)::"memory");
  }

 private:
  __device__ void start_slice(std::uint64_t left, std::uint64_t right) {
#define TANDEM_4(i) "+r"(sums[i]), "+r"(sums[i + 1]), "+r"(sums[i + 2]), "+r"(sums[i + 3])
#define TANDEM_16(i) TANDEM_4(i), TANDEM_4(i + 4), TANDEM_4(i + 8), TANDEM_4(i + 12)
#define TANDEM_64(i) TANDEM_16(i), TANDEM_16(i + 16), TANDEM_16(i + 32), TANDEM_16(i + 48)
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n256k32.s32.u8.u8 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
        "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "
        "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
        "%59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, "
        "%78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "
        "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "
        "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127 "
        "}, %128, %129, 1;"
        : TANDEM_64(0), TANDEM_64(64)
        : "l"(left), "l"(right));
#undef TANDEM_64
#undef TANDEM_16
#undef TANDEM_4
  }
};

}  // namespace tandem::cuda::hopper
