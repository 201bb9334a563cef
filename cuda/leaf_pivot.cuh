// Candidates for a pivot, and the choice between them.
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
    return (magnitude > other.magnitude) | ((magnitude == other.magnitude) & (place < other.place));
  }
};

/// The lane with the warp's best key.
__device__ inline int best_lane(PivotKey key) {
  const auto high = static_cast<unsigned>(key.magnitude >> 32U);
  bool leads = high == warp_max(high);
  unsigned leaders = __ballot_sync(kAllLanes, leads);
  if ((leaders & (leaders - 1)) != 0) {  // rarely does the upper half not decide
    const auto low = static_cast<unsigned>(key.magnitude);
    leads = warp_max(leads ? low : 0) == low && leads;
    leads = warp_max(leads ? ~key.place : 0) == ~key.place && leads;
    leaders = __ballot_sync(kAllLanes, leads);
  }
  return kWarp - 1 - __clz(static_cast<int>(leaders));
}

/// A row that may be the pivot row, from the current column on. Its first 16 bytes hold its key.
struct alignas(16) Candidate {
  unsigned place;
  unsigned origin;  ///< where the row is in memory: rows move only at the end of the leaf
  double values[kWidestLeaf];
};

/// By a whole warp.
__device__ inline const Candidate& best_of(const Candidate* candidates, int count) {
  const Candidate& mine = candidates[min(lane(), count - 1)];
  return candidates[min(best_lane(PivotKey::of(mine.values[0], lane() < count ? mine.place : kNoRow)),
                        count - 1)];
}

}  // namespace tandem::cuda
