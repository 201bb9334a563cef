// HPL's matrix: a(i, j) = 0.5 - X[1 + i + j n] / 2^64, where X is a linear congruential sequence.
// Also compiled as CUDA C++17.
#pragma once

#include <cstdint>

#include "grid/axis.hpp"

namespace tandem {

/// Some number of steps of the sequence, as the map x -> multiplier x + increment (mod 2^64).
struct Jump {
  std::uint64_t multiplier = 1;
  std::uint64_t increment = 0;

  static constexpr Jump one_step() { return {6364136223846793005ULL, 1}; }

  constexpr std::uint64_t operator()(std::uint64_t x) const { return multiplier * x + increment; }
  [[nodiscard]] constexpr Jump then(Jump next) const {
    return {next.multiplier * multiplier, next(increment)};
  }

  [[nodiscard]] constexpr Jump times(Index count) const {
    Jump result;
    for (Jump power = *this; count > 0; count /= 2, power = power.then(power)) {
      if (count % 2 == 1) result = result.then(power);
    }
    return result;
  }
};

/// A block of a rank's part of the system [A b] of order n, by the local indices of its corner.
struct SystemBlock {
  Index n = 0;
  Axis rows;
  Axis cols;
  Index first_row = 0;
  Index first_col = 0;

  /// X for this row of the block, in the matrix's first column.
  [[nodiscard]] constexpr std::uint64_t row_state(Index row) const {
    constexpr std::uint64_t kSeed = 100;
    return Jump::one_step().times(1 + rows.global_of_local(first_row + row))(kSeed);
  }

  /// From the matrix's first column to this column of the block.
  [[nodiscard]] constexpr Jump column_jump(Index col) const {
    return Jump::one_step().times(n * cols.global_of_local(first_col + col));
  }
};

}  // namespace tandem
