#include "tuning/planned_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/quantities.hpp"

namespace tandem::tuning {
namespace {

constexpr double kQuickSeconds = 12;
// The rest is for whatever else the user has running.
constexpr double kQuickGpuPart = 0.8;
constexpr double kQuickHostPart = 0.5;

// One test for each grid, N and NB: the variant that takes the most memory.
template <class Visit>
void for_each_shape(const Sweep& sweep, Visit visit) {
  for (Index index = 0; index < sweep.size(); index += sweep.variants()) {
    Problem problem = sweep.test(index);
    problem.algorithm.lookahead = std::ranges::max(sweep.lookaheads);
    visit(problem);
  }
}

Goal goal_of_each_test(const Target& target, const Overrides& overrides, Index tests) {
  Goal goal = overrides.goal.value_or(Goal{kQuickSeconds, target.on_gpu() ? kQuickGpuPart : kQuickHostPart});
  if (const auto limit = goal.time_limit()) goal.seconds = *limit / static_cast<double>(tests);
  return goal;
}

}  // namespace

Sweep plan_sweep(const Target& target, const Sweep& from_file, Overrides overrides) {
  Sweep file = from_file;
  const auto complete = [&] {
    Sweep sweep = complete_sweep(file, overrides, target.ranks, target.on_gpu());
    // -N quick has no measured figures, with which to overrule the solver's defaults.
    if (!sweep.one_block_size_each || !overrides.needs_model()) return sweep;
    std::vector<Index> sizes;
    for_each_shape(sweep,
                   [&](const Problem& shape) { sizes.push_back(with_best_block_size(target, shape).nb); });
    sweep.block_sizes = sizes;
    return sweep;
  };
  if (!overrides.chooses_order()) return complete();

  const Goal goal = goal_of_each_test(target, overrides, complete().size());
  if (overrides.goal && file.grids.empty() && overrides.ps.empty() && overrides.qs.empty()) {
    Wishes wishes{.goal = goal};
    if (!overrides.block_sizes.empty()) wishes.nb = overrides.block_sizes.front();
    const Problem planned = make_plan(target, wishes).problem;
    file.grids = {planned.grid};
    file.broadcasts = {planned.algorithm.broadcast};
  }

  const auto smallest_order = [&](const Sweep& sweep, bool keeps_block_size) {
    Index n = kMaxOrder;
    for_each_shape(sweep, [&](Problem shape) {
      if (!keeps_block_size) shape.nb = 0;
      n = std::min(n, largest_within(target, shape, goal).problem.n);
    });
    require_room(target, n);
    return n;
  };
  // NB may follow from N, and the memory that N needs follows from NB.
  Sweep sweep = complete();
  if (sweep.one_block_size_each) {
    overrides.orders = {smallest_order(sweep, false)};
    sweep = complete();
  }
  sweep.orders = {smallest_order(sweep, true)};
  return sweep;
}

double expected_seconds(const Target& target, const Sweep& sweep) {
  double seconds = 0;
  for_each_shape(sweep, [&](const Problem& shape) { seconds += appraise(target, shape).seconds; });
  return seconds * static_cast<double>(sweep.variants());
}

Sweep choose_sweep(const Communicator& world, const machine::Site& site, const Sweep& from_file,
                   const Overrides& overrides, Provenance& provenance) {
  if (!overrides.needs_model()) {
    if (!overrides.quick) return complete_sweep(from_file, overrides, world.size(), site.gpu.has_value());
    return plan_sweep(target_of(provenance.ranks, provenance.limits, provenance.transport), from_file,
                      overrides);
  }
  const Target target = measure_target(world, site, provenance);
  Sweep sweep = plan_sweep(target, from_file, overrides);
  if (overrides.goal) {
    provenance.notices.push_back(
        fmt::format("The planner chose N = {}, and estimates {} for the whole sweep.", sweep.orders.front(),
                    show_duration(expected_seconds(target, sweep))));
  }
  return sweep;
}

}  // namespace tandem::tuning
