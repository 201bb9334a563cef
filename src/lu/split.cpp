#include "lu/split.hpp"

namespace tandem {

double flops_per_column(Index rows, Index depth) {
  return 2 * static_cast<double>(rows) * static_cast<double>(depth);
}

// The panel has m k^2 flops, its look-ahead 2 m k^2 and the solve n k^2; a column has 2 m k.
double other_columns(const Layout& layout, Range cols, Index rows, Index depth) {
  const double panel = 1.5 / layout.cols.processes;
  const double solve = 0.5 * static_cast<double>(cols.size()) /
                       static_cast<double>(std::max(rows, depth) * layout.rows.processes);
  return (panel + solve) * static_cast<double>(depth);
}

Index cpu_border(const Layout& layout, const Balancer& balancer, Range cols, Index rows, Index depth) {
  if (layout.cpu_cols == 0 || depth == 0) return cols.end;
  // The cores keep off the next panel's columns, and within the room that they have.
  const Index least = std::max(cols.begin + layout.steps.widest(), cols.end - layout.cpu_cols);
  const Index wanted =
      balancer.border(cols, flops_per_column(rows, depth), other_columns(layout, cols, rows, depth));
  const Index border = std::min(cols.end, std::max(wanted, round_up(least, layout.tuning.split_unit)));
  // Sending them L loads the link as much as streaming `depth` columns does.
  const bool costs_link = layout.streams() && cols.end - border < depth;
  return costs_link && !balancer.is_fixed() ? cols.end : border;
}

Index first_resident_end(const Layout& layout, const Balancer& balancer) {
  const Index depth = layout.steps.widest();
  const Range cols{std::min(layout.local_cols, (layout.lookahead + 1) * depth), layout.local_cols};
  return cpu_border(layout, balancer, cols, layout.local_rows, depth);
}

}  // namespace tandem
