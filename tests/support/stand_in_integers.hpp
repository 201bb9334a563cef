// IntegerOperations as plain loops over the arithmetic that the GPU's kernels use.
#pragma once

#include "emulation/modular.hpp"

namespace tandem::testing {

void encode_on_host(const Moduli& moduli, const Encoded& rows);
void multiply_on_host(const Moduli& moduli, const Encoded& a, const Encoded& b, std::uint8_t* products);
void subtract_rebuilt_on_host(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                              const std::uint8_t* products);

}  // namespace tandem::testing
