// IntegerOperations as plain loops over the arithmetic that the GPU's kernels use.
#pragma once

#include "emulation/integer_operations.hpp"
#include "engine/host_engine.hpp"

namespace tandem::testing {

class EmulatingQueue : public HostQueue, public IntegerOperations {
 public:
  using HostQueue::HostQueue;

  [[nodiscard]] IntegerOperations* integer_operations() override { return this; }
  void encode(const Moduli& moduli, const Encoded& rows) override;
  void multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                 void* scratch) override;
};

}  // namespace tandem::testing
