// How the products of residues lie in memory until they are rebuilt: a column-major matrix for each modulus.
// Also compiled as CUDA C++17.
#pragma once

#include <cstdint>

#include "grid/range.hpp"

namespace tandem::cuda {

template <class Element, Index kRowMultiple>
struct ResidueProducts {
  static constexpr Index kRun = kRowMultiple;

  constexpr ResidueProducts(void* memory, Index least_rows, Index columns)
      : data(static_cast<Element*>(memory)), rows(round_up(least_rows, kRun)), cols(columns) {}

  [[nodiscard]] constexpr Element* column(int modulus, Index col) const {
    return data + (modulus * cols + col) * rows;
  }

  Element* data;
  Index rows;
  Index cols;
};

/// As cuBLAS leaves them.
using WholeProducts = ResidueProducts<std::int32_t, 16>;

/// Reduced to bytes, and in the order in which tensor cores hold them: within a run of 32 rows, row
/// 8 j + 2 q + i is at 8 q + 2 j + i.
using ReducedProducts = ResidueProducts<std::uint8_t, 32>;

}  // namespace tandem::cuda
