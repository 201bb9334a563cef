#include "model/table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tandem::model {
namespace {

struct Segment {
  std::size_t low = 0;
  std::size_t high = 0;
  double along = 0;  // 0 at `low` and 1 at `high`

  [[nodiscard]] double blend(double at_low, double at_high) const {
    const double value = at_low + along * (at_high - at_low);
    return along > 1 ? std::max(value, at_high) : value;
  }
};

Segment segment_of(const std::vector<double>& points, double x) {
  if (points.size() == 1 || x <= points.front()) return {};
  std::size_t high = 1;
  while (high + 1 < points.size() && points[high] < x) ++high;
  return {high - 1, high, (x - points[high - 1]) / (points[high] - points[high - 1])};
}

bool ascends(const std::vector<double>& points) {
  return !points.empty() && std::ranges::adjacent_find(points, std::greater_equal()) == points.end();
}

}  // namespace

double Table::at(double width, double extent) const {
  const Segment across = segment_of(widths, width);
  const Segment along = segment_of(extents, extent);
  const auto read = [&](const std::vector<double>& row) {
    return along.blend(row[along.low], row[along.high]);
  };
  return across.blend(read(values[across.low]), read(values[across.high]));
}

double Table::at_most_last(double width, double extent) const {
  return at(std::min(width, widths.back()), std::min(extent, extents.back()));
}

bool Table::is_valid(double least) const {
  const auto is_whole = [&](const std::vector<double>& row) {
    return row.size() == extents.size() &&
           std::ranges::all_of(row, [&](double value) { return std::isfinite(value) && value >= least; });
  };
  return ascends(widths) && ascends(extents) && values.size() == widths.size() &&
         std::ranges::all_of(values, is_whole);
}

}  // namespace tandem::model
