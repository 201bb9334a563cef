// How any number of blocks agree on a pivot: each posts its best row in global memory, and reads all.
#pragma once

#include "cuda/leaf_pivot.cuh"

#if __CUDA_ARCH__ >= 700
#define TANDEM_UNCACHED ".relaxed.gpu"
#else
#define TANDEM_UNCACHED ".volatile"
#endif

namespace tandem::cuda {

/// Eight bytes of news. Each half travels with the tag of its column in one aligned 64-bit word, which
/// is never torn, so a reader that sees both tags has the news, without a fence or a second trip.
class alignas(16) Letter {
 public:
  __device__ void post(uint2 news, unsigned tag) {
    const unsigned long long stamp = static_cast<unsigned long long>(tag) << 32U;
    asm volatile("st" TANDEM_UNCACHED ".global.v2.u64 [%0], {%1, %2};" ::"l"(words_), "l"(stamp | news.x),
                 "l"(stamp | news.y)
                 : "memory");
  }
  __device__ void post(double news, unsigned tag) {
    post(make_uint2(__double2hiint(news), __double2loint(news)), tag);
  }

  __device__ bool read(unsigned tag, uint2& news) const {
    unsigned long long first = 0;
    unsigned long long second = 0;
    asm volatile("ld" TANDEM_UNCACHED ".global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(first), "=l"(second)
                 : "l"(words_)
                 : "memory");
    news = make_uint2(static_cast<unsigned>(first), static_cast<unsigned>(second));
    return (first >> 32U == tag) & (second >> 32U == tag);
  }

 private:
  unsigned long long words_[2];
};

struct alignas(128) Mailbox {
  Letter rows;  ///< place and origin
  Letter values[kWidestLeaf];

  struct Contents {
    uint2 rows;
    double value;
  };

  /// Waits for the rows and for one value.
  __device__ Contents await(int which, unsigned tag) const {
    uint2 numbers;
    uint2 bits;
    while (!(rows.read(tag, numbers) & values[which].read(tag, bits))) {
    }
    return {numbers, __hiloint2double(static_cast<int>(bits.x), static_cast<int>(bits.y))};
  }
};

/// A block cannot get two columns ahead of another, since it needs that one's post for each. So two
/// mailboxes a block, used in turn, are enough. All blocks must run at once.
template <int kWarps>
class GridExchange {
 public:
  struct Shared {
    Candidate of_blocks[kWarps];
  };

  __device__ GridExchange(Shared& shared, Mailbox* mailboxes, unsigned first_tag)
      : shared_(shared), mailboxes_(mailboxes), first_tag_(first_tag) {}

  __device__ void await_start() const {}

  /// By all threads: the best of all blocks' `of_warps`, with its first kLive values.
  template <int kLive>
  __device__ const Candidate& choose(const Candidate* of_warps, int col) const {
    const unsigned tag = first_tag_ + col;
    if (warp() == kWarps - 1) {
      const Candidate& best = best_of(of_warps, kWarps);
      Mailbox& mailbox = mailbox_of(blockIdx.x, tag);
      if (lane() < kLive) mailbox.values[lane()].post(best.values[lane()], tag);
      if (lane() == 0) mailbox.rows.post(make_uint2(best.place, best.origin), tag);
    }
    if (warp() < gridDim.x) collect<kLive>(shared_.of_blocks[warp()], tag);
    __syncthreads();
    return best_of(shared_.of_blocks, min(kWarps, gridDim.x));
  }

  /// By all threads, after `cols` columns: returns when every block's writes are visible.
  __device__ void finish(int cols) const {
    const unsigned tag = first_tag_ + cols;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      mailbox_of(blockIdx.x, tag).rows.post(make_uint2(0, 0), tag);
    }
    for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      for (uint2 ignored; !mailbox_of(block, tag).rows.read(tag, ignored);) {
      }
      __threadfence();
    }
    __syncthreads();
  }

 private:
  __device__ Mailbox& mailbox_of(int block, unsigned tag) const { return mailboxes_[2 * block + tag % 2]; }

  // Fetches the best candidate of every kWarps-th block. With no more blocks than warps that takes one
  // trip to memory instead of two.
  template <int kLive>
  __device__ void collect(Candidate& best, unsigned tag) const {
    int block = warp();
    if (gridDim.x > kWarps) {
      const int mine = block + lane() * kWarps;
      PivotKey key;
      if (mine < gridDim.x) {
        const Mailbox::Contents head = mailbox_of(mine, tag).await(0, tag);
        key = PivotKey::of(head.value, head.rows.x);
      }
      block += best_lane(key) * kWarps;
    }
    if (lane() >= kLive) return;
    const Mailbox::Contents contents = mailbox_of(block, tag).await(lane(), tag);
    best.values[lane()] = contents.value;
    if (lane() == 0) {
      best.place = contents.rows.x;
      best.origin = contents.rows.y;
      best.reciprocal = plain_reciprocal(contents.value);
    }
  }

  Shared& shared_;
  Mailbox* mailboxes_;
  unsigned first_tag_;
};

}  // namespace tandem::cuda
