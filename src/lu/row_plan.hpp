// A panel's swaps as one permutation: which rows cross which ranks.
#pragma once

#include <vector>

#include "engine/view.hpp"
#include "grid/axis.hpp"

namespace tandem {

/// LAPACK's pivots for the columns of `step`, from the row that each pivot row was before the step.
std::vector<Index> pivots_of_origins(Range step, ConstView origins);

/// The columns of a chunk for which one process row solves U.
constexpr Range piece_to_solve(Index chunk_width, int process, int processes) {
  return Range{0, chunk_width}.part(process, processes, 8);
}

/// A list of row numbers within RowPlan::numbers, and the part of the list for each process row.
struct RowList {
  Range place;
  std::vector<Range> of_process;
};

/// One rank's part. The pivot rows go to form U. The top rows that they displace take their places.
struct RowPlan {
  RowPlan(const Axis& rows, Range step, ConstView origins);

  static constexpr Index most_numbers(Index step_width) { return 4 * step_width; }

  std::vector<double> numbers;
  RowList my_pivots;  ///< my local rows that go to U
  RowList stacked;    ///< the row of U for each pivot row, by its owner
  RowList leaving;    ///< my displaced local rows, by destination
  RowList arriving;   ///< my local rows that a displaced row replaces, by source
};

}  // namespace tandem
