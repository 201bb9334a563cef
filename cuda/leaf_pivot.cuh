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

/// A row that may be the pivot row, from the current column on.
struct alignas(16) Candidate {
  unsigned place;
  unsigned origin;  ///< where the row is in memory: rows move only at the end of the leaf
  /// Of values[0], if that is neither tiny nor huge. It is worked out while the warp compares keys.
  double reciprocal;
  double values[kWidestLeaf];
};

/// By a whole warp.
__device__ inline const Candidate& best_of(const Candidate* candidates, int count) {
  const Candidate& mine = candidates[min(lane(), count - 1)];
  const int leader = best_lane(PivotKey::of(mine.values[0], lane() < count ? mine.place : kNoRow));
  return candidates[min(leader, count - 1)];
}

/// 1 / value as the compiler computes it, without its branch for values near the ends of the range.
__device__ inline double plain_reciprocal(double value) {
  double estimate = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
  const double error = fma(-value, estimate, 1.0);
  estimate = fma(estimate, fma(error, error, error), estimate);
  return fma(estimate, fma(-value, estimate, 1.0), estimate);
}

__device__ inline bool has_plain_reciprocal(double value) {
  constexpr unsigned kMargin = 16U << 20U;  // exponents at each end
  const unsigned exponent = static_cast<unsigned>(__double2hiint(value)) & 0x7ff00000U;
  return exponent - kMargin < 0x7ff00000U - 2 * kMargin;
}

}  // namespace tandem::cuda
