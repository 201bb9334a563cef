// What emulation needs of a queue.
#pragma once

#include "emulation/modular.hpp"

namespace tandem {

/// They run in order with the queue's other operations. No view is empty.
class IntegerOperations {
 public:
  IntegerOperations() = default;
  virtual ~IntegerOperations() = default;
  IntegerOperations(const IntegerOperations&) = delete;
  IntegerOperations& operator=(const IntegerOperations&) = delete;

  /// Fills in the units and the residues from the values.
  virtual void encode(const Moduli& moduli, const Encoded& rows) = 0;

  /// c -= a transposed(b), where `c` is column-major. `products` has room for a.padded_rows() x
  /// b.padded_rows() for each modulus.
  virtual void multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                         std::int32_t* products) = 0;
};

}  // namespace tandem
