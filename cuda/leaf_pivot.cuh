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

/// The first lane with the warp's best key.
__device__ inline int best_lane(PivotKey key) {
  // The leading bits nearly always decide. The last five give way to the lane's number, counted up and
  // counted down: both find the same lane only if it leads alone.
  constexpr unsigned kLastLane = kWarp - 1;
  const auto high = static_cast<unsigned>(key.magnitude >> 32U);
  const unsigned last = warp_max((high & ~kLastLane) | lane());
  const unsigned first = warp_max((high | kLastLane) ^ lane());
  if (__builtin_expect((last ^ first) == kLastLane, 1)) return static_cast<int>(last & kLastLane);

  const auto low = static_cast<unsigned>(key.magnitude);
  bool leads = high == warp_max(high);
  leads = warp_max(leads ? low : 0) == low && leads;
  leads = warp_max(leads ? ~key.place : 0) == ~key.place && leads;
  return __ffs(static_cast<int>(__ballot_sync(kAllLanes, leads))) - 1;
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
  return candidates[best_lane(PivotKey::of(mine.values[0], lane() < count ? mine.place : kNoRow))];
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
