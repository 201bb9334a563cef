// Half-open index ranges. Also compiled as CUDA C++17.
#pragma once

#include <algorithm>
#include <vector>

#include "tandem/index.hpp"

namespace tandem {

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index unit) { return ceil_div(value, unit) * unit; }
constexpr Index round_down(Index value, Index unit) { return value / unit * unit; }

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }

  /// The same indices, counted from `origin`.
  [[nodiscard]] constexpr Range from(Index origin) const { return {begin - origin, end - origin}; }

  [[nodiscard]] constexpr Range intersect(Range other) const {
    const Index first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }

  /// Part `which` of `parts` nearly equal ones, cut at multiples of `unit` from the beginning.
  [[nodiscard]] constexpr Range part(Index which, Index parts, Index unit = 1) const {
    const Index units = ceil_div(size(), unit);
    const auto cut = [&](Index i) {
      return std::min(end, begin + (units / parts * i + std::min(i, units % parts)) * unit);
    };
    return {cut(which), cut(which + 1)};
  }

  /// Consecutive pieces of `width`; the last may be narrower.
  [[nodiscard]] std::vector<Range> pieces(Index width) const {
    std::vector<Range> all;
    for (Index first = begin; first < end; first += width)
      all.push_back({first, std::min(end, first + width)});
    return all;
  }

  /// The fewest nearly equal pieces of at most `most`, at multiples of a GEMM's tiles where those fit.
  [[nodiscard]] std::vector<Range> even_pieces(Index most) const {
    const Index unit = most >= 1024 ? 256 : 1;
    return pieces(
        round_up(ceil_div(size(), std::max<Index>(1, ceil_div(size(), round_down(most, unit)))), unit));
  }

  friend constexpr bool operator==(Range a, Range b) { return a.begin == b.begin && a.end == b.end; }
};

}  // namespace tandem
