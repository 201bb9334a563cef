// The modular arithmetic against exact integers of 128 bits.
#include "emulation/modular.hpp"

#include <numeric>
#include <random>

#include "support/catch.hpp"

namespace tandem::testing {
namespace {

__extension__ using Wide = __int128;
using Integers = std::vector<std::int64_t>;

// How far the rebuilt dot product is from the exact one, in Moduli::last_bit. Products are `reduced` from
// unsigned bytes, or left whole from signed ones.
double rebuilding_error(const Moduli& moduli, const Integers& a, const Integers& b, bool reduced) {
  Wide product_of_moduli = 1;
  Rebuilt rebuilt;
  for (int m = 0; m < moduli.count; ++m) {
    const Modulus& modulus = moduli.each.at(m);
    std::int32_t product = 0;
    const auto byte = [&](std::int64_t integer) {
      const std::uint32_t residue = modulus.residue_of(integer);
      return reduced ? static_cast<std::uint8_t>(residue)
                     : std::int32_t{static_cast<std::int8_t>(modulus.centred(residue))};
    };
    for (std::size_t k = 0; k < a.size(); ++k) product += byte(a[k]) * byte(b[k]);
    rebuilt.add(reduced ? static_cast<std::int32_t>(modulus.reduce(product)) : product, modulus);
    product_of_moduli *= modulus.value;
  }
  Wide exact = 0;
  for (std::size_t k = 0; k < a.size(); ++k) exact += Wide{a[k]} * b[k];
  const Wide scaled = rebuilt.value() * (product_of_moduli >> 64) +
                      (rebuilt.value() * Wide{static_cast<std::uint64_t>(product_of_moduli)} >> 64);
  return std::abs(static_cast<double>(scaled - exact)) / moduli.last_bit;
}

double unit_of(const std::vector<double>& vector, const Moduli& moduli = Moduli(kDefaultModuli)) {
  Magnitudes magnitudes{};
  for (const double element : vector) magnitudes.add(element);
  return magnitudes.unit(std::ssize(vector), moduli);
}

Integers scaled_to_integers(const std::vector<double>& vector, const Moduli& moduli) {
  const double unit = unit_of(vector, moduli);
  REQUIRE(unit > 0);
  Integers integers(vector.size());
  std::ranges::transform(vector, integers.begin(), Rounder(unit));
  return integers;
}

}  // namespace

TEST_CASE("The moduli are coprime, and residues are exact for any 64-bit integer", "[unit]") {
  const Moduli moduli(kMostModuli);
  std::mt19937_64 random(1);
  Integers integers{0, 1, -1, 127, 128, -128, -129, INT64_MAX, INT64_MIN, INT64_MIN + 1};
  for (int i = 0; i < 20000; ++i) integers.push_back(static_cast<std::int64_t>(random()) >> i % 64);
  for (const Modulus& modulus : moduli.each) {
    CHECK(std::ranges::count_if(moduli.each, [&](const Modulus& other) {
            return std::gcd(modulus.value, other.value) > 1;
          }) == 1);
    constexpr std::uint32_t kLargestSum = kMostEmulatedDepth * 255 * 255;
    for (std::uint32_t sum = kLargestSum - 256; sum <= kLargestSum; ++sum)
      REQUIRE(modulus.reduce(sum) == sum % modulus.value);
    CHECK(std::ranges::all_of(integers, [&](std::int64_t integer) {
      return modulus.residue_of(integer) == (Wide{integer} % modulus.value + modulus.value) % modulus.value;
    }));
  }
}

TEST_CASE("A dot product is rebuilt to its last bit, even the largest", "[unit]") {
  std::mt19937 random(2);
  std::normal_distribution<double> normal;
  for (int count = kFewestModuli; count <= kMostModuli; ++count) {
    const Moduli moduli(count);
    for (const Index length : {Index{1}, Index{300}, Index{8192}, kMostEmulatedDepth}) {
      INFO(count << " moduli, length " << length);
      const auto draw = [&] {
        std::vector<double> vector(length);
        std::ranges::generate(vector, [&] { return normal(random); });
        return scaled_to_integers(vector, moduli);
      };
      const Integers a = draw();
      Integers opposite(length);
      std::ranges::transform(a, opposite.begin(), std::negate());
      for (const Integers& b : {draw(), a, opposite}) {
        CHECK(rebuilding_error(moduli, a, b, true) < 0.51);
        // Whole products magnify the rounding of the weights.
        CHECK(rebuilding_error(moduli, a, b, false) < 0.6 + static_cast<double>(length) / 8192);
      }
    }
  }
}

TEST_CASE("Vectors that integers would not do justice to are left to FP64", "[unit]") {
  CHECK(unit_of({0, -0.0, 0}) == 0);
  CHECK(std::isnan(unit_of({1, std::nan(""), HUGE_VAL})));
  CHECK(unit_of({1, -2, 3}) > 0);
  CHECK(unit_of({1e-100, -2e-100, 3e-100}) > 0);
  CHECK(unit_of({1e100, -2e100, 3e100}) > 0);
  const std::vector<std::vector<double>> refused{{1, HUGE_VAL, 1}, {1e200, 1e200}, {1e-200, 1e-200},
                                                 {0, 5e-324},      {1, 1e-9, 1},   {0, 1, 0}};
  for (const auto& vector : refused) CHECK(unit_of(vector) == kNativeUnit);
}

}  // namespace tandem::testing
