#include "tuning/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "lu/buffers.hpp"
#include "model/largest_where.hpp"
#include "model/prediction.hpp"
#include "model/units.hpp"

namespace tandem::tuning {
namespace {

using model::largest_where;
using model::real;

// The rest of a time limit is for the set-up, the check and the model's error.
constexpr double kTimedPart = 0.92;
// A smaller gain may be noise in the figures, and does not displace the solver's default.
constexpr double kLeastGain = 0.015;
constexpr double kLeastGainIfAssumed = 0.1;
// Of a grid's sides. A few ranks may form one line, but many are better off if some sit out.
constexpr int kLongestAspect = 16;

// Ranks differ only in whether they have a block more or less, or the ragged one.
std::set<int> distinct_processes(Index count, Index nb, int processes) {
  return {0, Axis{nb, processes}.owner_of_global(count), processes - 1};
}

Memory most_needed(const Target& target, const Problem& problem, const Memory& budget) {
  Memory most;
  for (const int row : distinct_processes(problem.n, problem.nb, problem.grid.p)) {
    for (const int col : distinct_processes(problem.n, problem.nb, problem.grid.q)) {
      const Memory needed =
          bytes_needed(model::layout_of(problem, {row, col}, {budget, target.cpu_share}, target.figures));
      most = {std::max(most.host, needed.host), std::max(most.gpu, needed.gpu)};
    }
  }
  return most;
}

bool is_within(const Memory& needed, const Memory& allowed) {
  return needed.host <= allowed.host && needed.gpu <= allowed.gpu;
}

bool meets_memory(const Target& target, const Problem& problem, const Goal& goal) {
  const bool on_host = goal.in_host_memory || !target.on_gpu();
  Index Memory::* const kind = on_host ? &Memory::host : &Memory::gpu;
  Memory allowed = target.usable;
  const double part = goal.memory_part() * real(target.memory.*kind);
  if (part < real(allowed.*kind)) allowed.*kind = static_cast<Index>(part);
  // With no limit on the GPU, the solver streams nothing.
  const Memory budget{allowed.host, on_host ? allowed.gpu : kUnlimited};
  return is_within(most_needed(target, problem, budget), allowed) && fits(target, problem);
}

double seconds_of(const Target& target, const Problem& problem) {
  return model::predict(problem, target.sharing(), target.figures).seconds();
}

// The fastest of `current` and of what `change` makes of it with each value.
template <class Values, class Change>
Problem fastest(const Target& target, const Problem& current, const Values& values, Change change) {
  const double least_gain = target.is_measured ? kLeastGain : kLeastGainIfAssumed;
  Problem best = current;
  double to_beat = fits(target, current) ? (1 - least_gain) * seconds_of(target, current) : HUGE_VAL;
  for (const auto& value : values) {
    Problem other = current;
    change(other, value);
    if (!fits(target, other)) continue;
    if (const double seconds = seconds_of(target, other); seconds < to_beat) {
      best = other;
      to_beat = seconds;
    }
  }
  return best;
}

Problem best_shape(const Target& target, const Wishes& wishes, const std::vector<Grid>& grids, Index n) {
  const auto move_to = [&](Problem& problem, const Grid& grid) {
    problem.grid = grid;
    problem.nb = wishes.nb.value_or(default_block_size(n, grid, target.on_gpu()));
  };
  Problem problem{.n = n};
  move_to(problem, grids.front());
  problem = fastest(target, problem, grids, move_to);
  if (!wishes.nb) problem = with_best_block_size(target, problem);
  if (problem.grid.q <= 2) return problem;
  const std::array routes{Broadcast::TwoRingsModified, Broadcast::LongModified};
  return fastest(target, problem, routes,
                 [](Problem& other, Broadcast route) { other.algorithm.broadcast = route; });
}

// Pivots and row swaps are the most sensitive traffic, and stay within a process column.
Grid mapped(const Target& target, int p, int q) {
  const int together = target.ranks_per_node;
  const bool keeps_columns_together =
      p > 1 && q > 1 && together > 1 && together < p * q && (together % p == 0 || p % together == 0);
  return {p, q, keeps_columns_together ? Mapping::ColumnMajor : Mapping::RowMajor};
}

}  // namespace

bool fits(const Target& target, const Problem& problem) {
  // A run may find more of the GPU free than is counted on, and then lays its memory out otherwise.
  const Memory roomier{target.usable.host, target.memory.gpu};
  return is_within(most_needed(target, problem, target.usable), target.usable) &&
         is_within(most_needed(target, problem, roomier), roomier);
}

void require_room(const Target& target, Index largest_order) {
  if (largest_order > 0) return;
  const auto left = [&](Index Memory::* kind) {
    return fmt::format("{} of {}", show_bytes(target.usable.*kind), show_bytes(target.memory.*kind));
  };
  throw InputError(fmt::format("no N fits in that much memory; the reserves leave each rank {}{} on the host",
                               target.on_gpu() ? left(&Memory::gpu) + " on the GPU and " : "",
                               left(&Memory::host)));
}

Plan appraise(const Target& target, const Problem& problem) {
  return {.problem = problem,
          .seconds = seconds_of(target, problem),
          .memory = most_needed(target, problem, target.usable)};
}

Plan largest_within(const Target& target, Problem shape, const Goal& goal) {
  const auto at = [&](Index n) {
    Problem problem = shape;
    problem.n = n;
    if (shape.nb == 0) problem.nb = default_block_size(n, shape.grid, target.on_gpu());
    return problem;
  };
  const auto has_room = [&](Index n) { return meets_memory(target, at(n), goal); };
  Index n = largest_where(kMaxOrder, has_room);
  Bound bound = Bound::Memory;

  if (const std::optional<double> limit = goal.time_limit()) {
    // No run outpaces DGEMM. That spares the model a walk through the steps of some enormous N.
    const model::Figures& figures = target.figures;
    const double gflops = figures.sustained_gflops() + figures.cores_gflops;
    const double most_flops = 2 * gflops * model::kGiga * real(grid_size(shape.grid)) * *limit;
    const auto most = static_cast<Index>(std::min(real(n), std::cbrt(1.5 * most_flops)));
    const auto ends_in_time = [&](Index order) {
      return seconds_of(target, at(order)) <= kTimedPart * *limit;
    };
    if (most < n || !ends_in_time(n)) {
      n = std::min(n, std::max<Index>(1, largest_where(most, ends_in_time)));
      bound = Bound::Time;
    }
  }

  // Whole blocks. Memory does not quite grow with N, since steps and padding change, so it is asked again.
  shape = at(n);
  const Index unit = n >= shape.nb ? shape.nb : 1;
  for (n = round_down(n, unit); n > 0 && !has_room(n);) n -= unit;
  Plan plan = appraise(target, at(n));
  plan.bound = bound;
  return plan;
}

Problem with_best_block_size(const Target& target, Problem problem) {
  problem.nb = default_block_size(problem.n, problem.grid, target.on_gpu());
  return fastest(target, problem, candidate_block_sizes(target, problem),
                 [](Problem& other, Index nb) { other.nb = nb; });
}

std::vector<Index> candidate_block_sizes(const Target& target, const Problem& problem) {
  const Tuning tuning = Tuning::of(target.on_gpu());
  const auto step_with = [&](Index nb) {
    return widest_step({problem.n, nb, problem.grid, problem.algorithm}, target.on_gpu());
  };
  std::set<Index> steps{step_with(problem.nb)};
  std::vector<Index> sizes;
  for (const Index halves : {8, 6, 4, 12, 3, 2, 16}) {
    const Index nb = halves * tuning.narrowest_step / 2;
    if (nb == problem.nb || nb > problem.n || nb > tuning.widest_step * 3 / 2) continue;
    // On one rank NB deals nothing out, and counts only through the steps that it gives.
    if (grid_size(problem.grid) > 1 || steps.insert(step_with(nb)).second) sizes.push_back(nb);
  }
  return sizes;
}

std::vector<Grid> candidate_grids(const Target& target, const Wishes& wishes) {
  if (wishes.p || wishes.q) {
    const auto other_side = [&](int side) { return std::clamp<int>(target.ranks / side, 1, kMaxGridSide); };
    const int p = wishes.p ? *wishes.p : other_side(wishes.q.value());
    const Grid grid = mapped(target, p, wishes.q.value_or(other_side(p)));
    if (grid_size(grid) <= target.ranks) return {grid};
    throw InputError(fmt::format("the {} x {} grid needs {} ranks, but the machine has {}", grid.p, grid.q,
                                 grid_size(grid), show_count(target.ranks, "rank")));
  }
  std::vector<Grid> grids;
  for (int ranks = target.ranks; grids.empty(); --ranks) {
    for (int p = squarest_grid(ranks).p; p >= 1 && ranks / p <= kLongestAspect * p; --p) {
      if (ranks % p != 0) continue;
      grids.push_back(mapped(target, p, ranks / p));
      if (p * p != ranks) grids.push_back(mapped(target, ranks / p, p));
    }
  }
  return grids;
}

Plan make_plan(const Target& target, const Wishes& wishes) {
  const std::vector<Grid> grids = candidate_grids(target, wishes);
  const Problem usual{.nb = wishes.nb.value_or(0), .grid = grids.front()};
  if (wishes.n) {
    const Problem problem = best_shape(target, wishes, grids, *wishes.n);
    if (fits(target, problem)) return appraise(target, problem);
    const Index most = largest_within(target, usual, {.memory = 1, .in_host_memory = true}).problem.n;
    throw InputError(
        fmt::format("N = {} does not fit the memory; the largest N that does is {}", *wishes.n, most));
  }
  const Index n = largest_within(target, usual, wishes.goal).problem.n;
  const Plan plan = largest_within(target, best_shape(target, wishes, grids, n), wishes.goal);
  require_room(target, plan.problem.n);
  return plan;
}

}  // namespace tandem::tuning
