// The rates of a test that was repeated.
#pragma once

#include <algorithm>
#include <vector>

namespace tandem {

struct Spread {
  double median = 0;
  double lowest = 0;
  double highest = 0;

  /// What the log calls the spread.
  [[nodiscard]] double relative() const { return median > 0 ? (highest - lowest) / median : 0; }
};

/// There must be a value, and no NaN.
inline Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  return {(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.front(), values.back()};
}

}  // namespace tandem
