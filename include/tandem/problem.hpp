// What to solve, and how: the parameters of one HPL test.
#pragma once

#include "tandem/index.hpp"
#include "tandem/moduli.hpp"

namespace tandem {

/// How ranks are laid on the process grid (PMAP).
enum class Mapping { RowMajor, ColumnMajor };

/// The order in which a panel's blocks, or a leaf's columns, are updated (RFACT, PFACT).
enum class Order { Left, Crout, Right };

/// The route of a factored panel along its process row (BCAST 0 to 6).
enum class Broadcast { Ring, RingModified, TwoRings, TwoRingsModified, Long, LongModified, Native };

/// The route of the pivot rows along a process column (SWAP 0 to 2).
enum class Swap { BinaryExchange, Long, Mix };

/// A P x Q process grid. It takes the first P * Q ranks of a communicator; the others sit out.
struct Grid {
  int p = 1;
  int q = 1;
  Mapping mapping = Mapping::RowMajor;

  friend bool operator==(const Grid&, const Grid&) = default;
};

struct Algorithm {
  Order pfact = Order::Crout;  ///< within a leaf of the panel's recursion
  Order rfact = Order::Right;  ///< between the blocks of the recursion
  Index nbmin = 8;             ///< the recursion stops at this many columns, >= 1
  Index ndiv = 2;              ///< blocks per level of the recursion, >= 2
  Broadcast broadcast = Broadcast::RingModified;
  Index lookahead = 1;  ///< panels factored ahead of the trailing update (DEPTH), >= 0
  Swap swap = Swap::Mix;
  Index swap_threshold = 64;  ///< Swap::Mix uses the binary exchange up to this many columns
  Index update_depth = 0;     ///< columns eliminated per trailing update; 0 lets the solver choose
  /// Has a GPU's large products done on INT8 tensor cores, modulo this many numbers; 0 for FP64 throughout.
  int moduli = 0;
};

/// A dense system A x = b of order n, dealt out in nb x nb blocks.
struct Problem {
  Index n = 0;
  Index nb = 1;
  Grid grid;
  Algorithm algorithm;
};

/// The operations that HPL credits to a solve of order n.
constexpr double credited_flops(Index n) {
  const auto order = static_cast<double>(n);
  return (2.0 / 3.0 * order + 1.5) * order * order;
}

}  // namespace tandem
