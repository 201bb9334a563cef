// A quantity that was measured at a few step widths and extents, and is read in between.
#pragma once

#include <vector>

namespace tandem::model {

struct Table {
  std::vector<double> widths;               ///< ascending
  std::vector<double> extents;              ///< ascending: rows, columns or an edge
  std::vector<std::vector<double>> values;  ///< [width][extent]

  /// Linear between the points and level before the first. Past the last it keeps its last slope, unless
  /// that falls: noise must not make a larger job cheaper.
  [[nodiscard]] double at(double width, double extent) const;
  /// Level past the last point too, for rates, which saturate.
  [[nodiscard]] double at_most_last(double width, double extent) const;

  /// True if the points ascend and each has a finite value of at least `least`.
  [[nodiscard]] bool is_valid(double least) const;
};

}  // namespace tandem::model
