// Products and triangular solves on one queue: emulated in tiles where that is faster, and else native.
#pragma once

#include <limits>
#include <optional>

#include "emulation/integer_operations.hpp"
#include "engine/engine.hpp"

namespace tandem {

/// The left factor of a product, with its residues if several products share them.
struct Factor {
  ConstView values;
  std::optional<Encoded> encoded;

  [[nodiscard]] Factor row_block(Range rows) const {
    return {values.row_block(rows), encoded ? std::optional(encoded->row_block(rows)) : std::nullopt};
  }
};

/// The doubles that `rows` rows of `depth` take as an Encoded.
Index encoded_elements(Index rows, Index depth, int moduli);

/// A product is cut in strips, each encoded once, and those in tiles.
struct TileShape {
  Index strip = 0;
  Index tile = 0;

  /// The doubles that a queue needs, for products of up to `depth`.
  [[nodiscard]] Index scratch_elements(Index depth, int moduli) const;
};

/// Encoding and rebuilding cost the same however many multiplications they serve. This is the depth of a
/// product without edges that spends as large a part of its time on them.
double effective_depth(Index rows, Index cols, Index depth, bool left_is_encoded);

/// What the multipliers of one solve have in common.
struct EmulationScheme {
  Moduli moduli;
  TileShape shape;
  double break_even = std::numeric_limits<double>::infinity();  ///< the least effective depth to emulate
  double emulated_flops = 0;                                    ///< so far

  [[nodiscard]] bool pays(Index rows, Index cols, Index depth, bool left_is_encoded) const;
};

class Multiplier {
 public:
  /// Always native.
  explicit Multiplier(Queue& queue) : queue_(queue) {}
  /// `scratch` is for this queue alone.
  Multiplier(Queue& queue, EmulationScheme& scheme, View scratch)
      : queue_(queue), scheme_(&scheme), scratch_(scratch) {}

  [[nodiscard]] Queue& queue() const { return queue_; }

  /// As the queue's own.
  void multiply_subtract(const Factor& a, ConstView b, View c) const;
  void solve_unit_lower(ConstView l, View b) const;

  /// Into `room`, a vector of at least encoded_elements().
  [[nodiscard]] Encoded encode(ConstView rows, View room) const;

 private:
  /// c -= a transposed(b).
  void emulate(const Factor& a, ConstView b, View c) const;

  Queue& queue_;
  EmulationScheme* scheme_ = nullptr;
  View scratch_;
};

}  // namespace tandem
