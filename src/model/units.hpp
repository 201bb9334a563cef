// The model counts in doubles, since products of three sizes overflow an Index.
#pragma once

#include "tandem/index.hpp"

namespace tandem::model {

inline constexpr double kMicro = 1e-6;
inline constexpr double kGiga = 1e9;

constexpr double real(Index count) { return static_cast<double>(count); }

constexpr double gigabytes(double elements) { return elements * sizeof(double) / kGiga; }

/// Of an update of `rows` x `cols` elements.
constexpr double update_flops(Index rows, Index cols, Index depth) {
  return 2 * real(rows) * real(cols) * real(depth);
}

}  // namespace tandem::model
