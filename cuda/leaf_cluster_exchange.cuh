// How the blocks of one cluster agree on a pivot, from sm_90: each writes its best row straight into the
// shared memory of all, where a hardware barrier counts the bytes. It has GridExchange's interface.
#pragma once

#include "cuda/early_launch.cuh"
#include "cuda/leaf_pivot.cuh"

namespace tandem::cuda {

constexpr int kLargestCluster = 16;

#if TANDEM_HAS_HOPPER && __CUDA_ARCH__ >= 900

template <int kWarps>
class ClusterExchange {
 public:
  // Two of each, used in turn.
  struct Shared {
    Candidate of_blocks[2][kLargestCluster];
    unsigned long long arrivals[2];
  };

  __device__ ClusterExchange(Shared& shared, void* /*mailboxes*/, unsigned /*first_tag*/) : shared_(shared) {
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&shared.arrivals[threadIdx.x]))
                   : "memory");
    }
    __syncwarp();
    asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  }

  __device__ void await_start() const { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

  template <int kLive>
  __device__ const Candidate& choose(const Candidate* of_warps, int col) const {
    constexpr int kUnits = 1 + kLive / 2;  // of 16 bytes
    const int blocks = static_cast<int>(gridDim.x);
    const unsigned arrivals = address(&shared_.arrivals[col % 2]);
    const Candidate* of_blocks = shared_.of_blocks[col % 2];
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals),
                   "r"(blocks * kUnits * 16)
                   : "memory");
    }

    const Candidate& best = best_of(of_warps, kWarps);
    if (lane() < kUnits) {
      const ulonglong2 unit = reinterpret_cast<const ulonglong2*>(&best)[lane()];
      const unsigned destination = address(&of_blocks[blockIdx.x]) + 16 * lane();
#pragma unroll
      for (int first = 0; first < kLargestCluster; first += kWarps) {
        const int block = first + warp();
        if (block >= blocks) break;
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, %2}, [%3];" ::"r"(
                in_block(destination, block)),
            "l"(unit.x), "l"(unit.y), "r"(in_block(arrivals, block))
            : "memory");
      }
    }

    for (int arrived = 0; arrived == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(arrived)
          : "r"(arrivals), "r"(col / 2 % 2)
          : "memory");
    }
    return best_of(of_blocks, blocks);
  }

  __device__ void finish(int /*cols*/) const {
    __syncwarp();
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  }

 private:
  __device__ static unsigned address(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }
  __device__ static unsigned in_block(unsigned mine, int block) {
    unsigned theirs = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(theirs) : "r"(mine), "r"(block));
    return theirs;
  }

  Shared& shared_;
};

#endif

}  // namespace tandem::cuda
