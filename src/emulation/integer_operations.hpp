// What emulation needs of a queue.
#pragma once

#include "emulation/modular.hpp"

namespace tandem {

/// A byte for each modulus and element, with padding. An engine that needs four works in parts, of at least
/// Encoded::kRowUnit rows.
constexpr Index product_bytes(Index rows, Index cols, int moduli) {
  return round_up(rows, 4 * Encoded::kRowUnit) * round_up(cols, 4 * Encoded::kRowUnit) * moduli;
}

/// They run in order with the queue's other operations. No view is empty.
class IntegerOperations {
 public:
  IntegerOperations() = default;
  virtual ~IntegerOperations() = default;
  IntegerOperations(const IntegerOperations&) = delete;
  IntegerOperations& operator=(const IntegerOperations&) = delete;

  /// Fills in the units and the residues from the values.
  virtual void encode(const Moduli& moduli, const Encoded& rows) = 0;

  /// c -= a transposed(b), where `c` is column-major. `scratch` has product_bytes().
  virtual void multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                         void* scratch) = 0;
};

}  // namespace tandem
