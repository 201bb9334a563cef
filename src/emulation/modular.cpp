#include "emulation/modular.hpp"

namespace tandem {
namespace {

constexpr std::array<std::uint32_t, kMostModuli> kCoprimes{256, 255, 253, 251, 247, 241, 239, 233,
                                                           229, 227, 223, 217, 211, 199, 197, 193};

// The inverse of the product of the first `count` moduli other than `modulus`.
std::uint32_t inverse_of_others(std::uint32_t modulus, int count) {
  std::uint32_t others = 1;
  for (int i = 0; i < count; ++i) {
    if (kCoprimes.at(i) != modulus) others = others * kCoprimes.at(i) % modulus;
  }
  std::uint32_t inverse = 1;
  while (inverse * others % modulus != 1) ++inverse;
  return inverse;
}

Modulus describe_modulus(std::uint32_t value, int count) {
  const auto place = [&](int bit) { return static_cast<std::uint32_t>((std::uint64_t{1} << bit) % value); };
  Modulus modulus{
      .value = value,
      .reciprocal = static_cast<std::uint32_t>(ceil_div(Index{1} << Modulus::kReciprocalBits, value)),
      .middle_place = place(Modulus::kLimbBits),
      .top_place = place(2 * Modulus::kLimbBits),
      .bias = (value - place(63)) % value};

  // Long division of the inverse by the modulus.
  std::uint64_t remainder = inverse_of_others(value, count);
  const auto next_digit = [&](int bits) {
    const std::uint64_t dividend = remainder << bits;
    remainder = dividend % value;
    return dividend / value;
  };
  modulus.weight = next_digit(32) << 32;
  modulus.weight += next_digit(32);
  modulus.weight_guard = static_cast<std::int32_t>((next_digit(Modulus::kGuardBits + 1) + 1) / 2);
  return modulus;
}

}  // namespace

Moduli::Moduli(int how_many) : count(how_many) {
  double product = 1;
  for (int i = 0; i < count; ++i) {
    each.at(i) = describe_modulus(kCoprimes.at(i), count);
    product *= kCoprimes.at(i);
  }
  // Rounding a vector's elements, and its norm, may lengthen it a little.
  constexpr double kMargin = 1 - 0x1p-20;
  norm = kMargin * std::sqrt(product / 2);
  last_bit = product * 0x1p-64;
}

}  // namespace tandem
