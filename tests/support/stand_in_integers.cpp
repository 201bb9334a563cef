#include "support/stand_in_integers.hpp"

#include <numeric>

namespace tandem::testing {
namespace {

Index place_of_product(const Encoded& a, const Encoded& b, int modulus, Index i, Index j) {
  return (modulus * b.padded_rows() + j) * a.padded_rows() + i;
}

void encode_on_host(const Moduli& moduli, const Encoded& rows) {
  const ConstView values = rows.values;
  for (Index i = 0; i < values.rows; ++i) {
    Magnitudes magnitudes{};
    for (Index k = 0; k < values.cols; ++k) magnitudes.add(values(i, k));
    rows.units[i] = magnitudes.unit(values.cols, moduli);
    const Rounder round(rows.units[i]);
    for (Index k = 0; k < values.cols; ++k) {
      const std::int64_t integer = round(values(i, k));
      for (int m = 0; m < moduli.count; ++m)
        rows.row(m, i)[k] = static_cast<std::uint8_t>(moduli.each.at(m).residue_of(integer));
    }
  }
}

void multiply_on_host(const Moduli& moduli, const Encoded& a, const Encoded& b, std::uint8_t* products) {
  for (int m = 0; m < moduli.count; ++m) {
    for (Index j = 0; j < b.values.rows; ++j) {
      for (Index i = 0; i < a.values.rows; ++i) {
        const unsigned sum = std::inner_product(a.row(m, i), a.row(m, i) + a.values.cols, b.row(m, j), 0U);
        products[place_of_product(a, b, m, i, j)] = static_cast<std::uint8_t>(moduli.each.at(m).reduce(sum));
      }
    }
  }
}

void subtract_rebuilt_on_host(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                              const std::uint8_t* products) {
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      Rebuilt rebuilt;
      for (int m = 0; m < moduli.count; ++m)
        rebuilt.add(products[place_of_product(a, b, m, i, j)], moduli.each.at(m));
      c(i, j) -= dot_product(a, i, b, j, rebuilt, moduli);
    }
  }
}

}  // namespace

void EmulatingQueue::encode(const Moduli& moduli, const Encoded& rows) {
  call([=] { encode_on_host(moduli, rows); });
}

void EmulatingQueue::multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b,
                                               View c, void* scratch) {
  auto* products = static_cast<std::uint8_t*>(scratch);
  call([=] { multiply_on_host(moduli, a, b, products); });
  call([=] { subtract_rebuilt_on_host(moduli, a, b, c, products); });
}

}  // namespace tandem::testing
