// How the blocks of a leaf agree on a pivot: each posts its best row in global memory, and reads all.
#pragma once

#include "cuda/warp.cuh"

namespace tandem::cuda {

constexpr int kWidestLeaf = 32;
constexpr unsigned kNoRow = 0xffffffffU;

/// Orders rows as pivots: by magnitude, NaN on top, then by their place after the swaps so far.
struct PivotKey {
  unsigned long long magnitude = 0;
  unsigned place = kNoRow;

  __device__ static PivotKey of(double value, unsigned place) {
    constexpr unsigned long long kSign = 1ULL << 63U;
    return {place == kNoRow ? 0 : static_cast<unsigned long long>(__double_as_longlong(value)) & ~kSign,
            place};
  }
  __device__ bool beats(PivotKey other) const {
    return magnitude > other.magnitude || (magnitude == other.magnitude && place < other.place);
  }
};

/// The lane with the warp's best key.
__device__ inline int best_lane(PivotKey key) {
  const auto high = static_cast<unsigned>(key.magnitude >> 32U);
  bool leads = high == warp_max(high);
  unsigned leaders = __ballot_sync(kAllLanes, leads);
  if (__popc(leaders) > 1) {
    const auto low = static_cast<unsigned>(key.magnitude);
    leads = warp_max(leads ? low : 0) == low && leads;
    leads = warp_max(leads ? ~key.place : 0) == ~key.place && leads;
    leaders = __ballot_sync(kAllLanes, leads);
  }
  return __ffs(static_cast<int>(leaders)) - 1;
}

/// A row that may be the pivot row, from the current column on.
struct alignas(16) Candidate {
  double values[kWidestLeaf];
  unsigned place;
  unsigned origin;  ///< where the row is in memory: rows move only at the end of the leaf
};

/// Eight bytes of news. Each half travels with the tag of its column in one aligned 64-bit word, which
/// is never torn, so a reader that sees both tags has the news, without a fence or a second trip.
class alignas(16) Letter {
 public:
  __device__ void post(uint2 news, unsigned tag) {
    const unsigned long long stamp = static_cast<unsigned long long>(tag) << 32U;
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(words_), "l"(stamp | news.x),
                 "l"(stamp | news.y)
                 : "memory");
  }
  __device__ void post(double news, unsigned tag) {
    post(make_uint2(__double2hiint(news), __double2loint(news)), tag);
  }

  __device__ bool read(unsigned tag, uint2& news) const {
    unsigned long long first = 0;
    unsigned long long second = 0;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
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
/// mailboxes a block, used in turn, are enough.
struct PostOffice {
  Mailbox* mailboxes;

  __device__ Mailbox& of(int block, unsigned tag) const { return mailboxes[2 * block + tag % 2]; }

  /// By one warp.
  template <int kWidth>
  __device__ void post(const Candidate& candidate, unsigned tag) const {
    Mailbox& mailbox = of(blockIdx.x, tag);
    if (lane() < kWidth) mailbox.values[lane()].post(candidate.values[lane()], tag);
    if (lane() == 0) mailbox.rows.post(make_uint2(candidate.place, candidate.origin), tag);
  }

  /// By every warp: fetches the best candidate of every kWarps-th block. With no more blocks than warps
  /// that takes one trip to memory instead of two.
  template <int kWidth, int kWarps>
  __device__ void collect(Candidate& best, unsigned tag) const {
    const int blocks = static_cast<int>(gridDim.x);
    int block = warp();
    if (block >= blocks) {
      if (lane() == 0) best.place = kNoRow;
      return;
    }
    if (blocks > kWarps) {
      PivotKey key;
      if (const int mine = block + lane() * kWarps; mine < blocks) {
        const Mailbox::Contents head = of(mine, tag).await(0, tag);
        key = PivotKey::of(head.value, head.rows.x);
      }
      block += best_lane(key) * kWarps;
    }
    if (lane() >= kWidth) return;
    const Mailbox::Contents contents = of(block, tag).await(lane(), tag);
    best.values[lane()] = contents.value;
    if (lane() == 0) {
      best.place = contents.rows.x;
      best.origin = contents.rows.y;
    }
  }

  /// By all threads: returns when every block's earlier writes are visible.
  __device__ void barrier(unsigned tag) const {
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      of(blockIdx.x, tag).rows.post(make_uint2(0, 0), tag);
    }
    for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      for (uint2 ignored; !of(block, tag).rows.read(tag, ignored);) {
      }
      __threadfence();
    }
    __syncthreads();
  }
};

}  // namespace tandem::cuda
