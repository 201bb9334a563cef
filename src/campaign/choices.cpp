#include "campaign/choices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "grid/narrow.hpp"
#include "tandem/hardware.hpp"

namespace tandem {
namespace {

// The other side of each grid when the command line gives only one: the file's, or what the ranks allow.
std::vector<Index> other_sides(const std::vector<Index>& given, const std::vector<Grid>& from_file,
                               int Grid::* side, int ranks) {
  std::vector<Index> sides(from_file.empty() ? given.size() : from_file.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    sides[i] = from_file.empty() ? std::max<Index>(1, ranks / given[i]) : from_file[i].*side;
  }
  return sides;
}

std::vector<Grid> choose_grids(const std::vector<Grid>& from_file, const Overrides& overrides, int ranks) {
  if (overrides.ps.empty() && overrides.qs.empty()) {
    return from_file.empty() ? std::vector{squarest_grid(ranks)} : from_file;
  }
  const auto ps = overrides.ps.empty() ? other_sides(overrides.qs, from_file, &Grid::p, ranks) : overrides.ps;
  const auto qs = overrides.qs.empty() ? other_sides(overrides.ps, from_file, &Grid::q, ranks) : overrides.qs;
  if (ps.size() != qs.size() && ps.size() != 1 && qs.size() != 1) {
    throw InputError(
        fmt::format("{} Ps do not pair with {} Qs; give -P and -Q equally many values, or one of them one",
                    ps.size(), qs.size()));
  }
  const Mapping mapping = from_file.empty() ? Grid{}.mapping : from_file.front().mapping;
  std::vector<Grid> grids(std::max(ps.size(), qs.size()));
  for (std::size_t i = 0; i < grids.size(); ++i) {
    grids[i] = {narrow(ps[i % ps.size()]), narrow(qs[i % qs.size()]), mapping};
  }
  return grids;
}

}  // namespace

Grid squarest_grid(int ranks) {
  int rows = 1;
  for (int p = 2; p <= ranks / p; ++p) {
    if (ranks % p == 0) rows = p;
  }
  return {rows, ranks / rows};
}

Sweep complete_sweep(Sweep sweep, const Overrides& overrides, int ranks, bool on_gpu) {
  if (!overrides.orders.empty()) sweep.orders = overrides.orders;
  if (!overrides.block_sizes.empty() || overrides.plans_block_size) sweep.block_sizes = overrides.block_sizes;
  sweep.grids = choose_grids(sweep.grids, overrides, ranks);
  sweep.threshold = overrides.threshold.value_or(sweep.threshold);
  sweep.update_depth = overrides.update_depth;
  sweep.one_block_size_each = sweep.block_sizes.empty();
  if (sweep.size() == 0) throw InputError("the sweep has no N");
  if (sweep.one_block_size_each) {
    for (const Grid& grid : sweep.grids) {
      for (const Index n : sweep.orders) sweep.block_sizes.push_back(default_block_size(n, grid, on_gpu));
    }
  }
  return sweep;
}

void require_ranks(const Sweep& sweep, int ranks) {
  const Grid largest = std::ranges::max(sweep.grids, {}, &grid_size);
  if (grid_size(largest) <= ranks) return;
  throw InputError(fmt::format(
      "the {} x {} grid needs {} ranks, but the job has {}; start it with 'mpirun -np {}', or set -P and -Q",
      largest.p, largest.q, grid_size(largest), show_count(ranks, "rank"), grid_size(largest)));
}

}  // namespace tandem
