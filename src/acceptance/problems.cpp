#include "acceptance/problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "acceptance/findings.hpp"
#include "formats/input_error.hpp"
#include "grid/narrow.hpp"
#include "tuning/parameters.hpp"
#include "tuning/planner.hpp"

namespace tandem::acceptance {
namespace {

using Ranks = std::vector<RankInfo>;

constexpr double kPartSeconds = 60;
constexpr Goal kQuickGoal{.seconds = 5, .memory = 0.5};
// A part with less than this of its peers' memory does not shrink their problem. It stands out instead.
constexpr double kLeastMemoryPart = 0.8;

// Where N is planned, it has a stand-in.
Sweep given_sweep(const Wanted& wanted, bool on_gpu) {
  Overrides overrides = wanted.overrides;
  if (wanted.plans_order()) overrides.orders = {1};
  return complete_sweep(wanted.file.value_or(Sweep{}), overrides, wanted.launched, on_gpu);
}

// The first of those with the largest N, on the largest grid.
Problem chosen_test(Sweep sweep) {
  sweep.orders = {std::ranges::max(sweep.orders)};
  sweep.grids = {std::ranges::max(sweep.grids, {}, &grid_size)};
  return sweep.test(0);
}

/// One that stands for all the parts with the same hardware: their median rates, and the memory that they all
/// have.
Ranks typical(const std::vector<Ranks>& parts, const Ranks& own) {
  const RankInfo& first = own.front();
  const auto over_peers = [&](auto RankInfo::* field) {
    std::vector<double> values;
    for (const Ranks& part : parts) {
      if (part.size() != own.size() || part.front().cpu_model != first.cpu_model ||
          part.front().gpu.name != first.gpu.name)
        continue;
      for (const RankInfo& rank : part) values.push_back(static_cast<double>(rank.*field));
    }
    return values;
  };
  const auto memory = [&](Index RankInfo::* field) {
    const std::vector<double> values = over_peers(field);
    return static_cast<Index>(
        std::max(std::ranges::min(values), kLeastMemoryPart * standard_of(values).median));
  };
  RankInfo usual{.node_bytes_available = memory(&RankInfo::node_bytes_available),
                 .cpu_gflops = standard_of(over_peers(&RankInfo::cpu_gflops)).median,
                 .gpu_bytes_available = memory(&RankInfo::gpu_bytes_available),
                 .gpu_gflops = standard_of(over_peers(&RankInfo::gpu_gflops)).median};
  Ranks ranks = own;
  for (RankInfo& rank : ranks) {
    rank.node_bytes_available = usual.node_bytes_available;
    rank.cpu_gflops = usual.cpu_gflops;
    rank.gpu_bytes_available = usual.gpu_bytes_available;
    rank.gpu_gflops = usual.gpu_gflops;
  }
  return ranks;
}

class Chooser {
 public:
  Chooser(const Wanted& wanted, const Provenance& provenance)
      : wanted_(wanted),
        provenance_(provenance),
        on_gpu_(provenance.ranks.front().has_gpu()),
        sweep_(given_sweep(wanted, on_gpu_)),
        given_(chosen_test(sweep_)) {}

  [[nodiscard]] const Sweep& sweep() const { return sweep_; }

  [[nodiscard]] Problem for_system() const { return choose(provenance_.ranks, provenance_.limits, goal()); }

  [[nodiscard]] Problem for_part(const Ranks& ranks, const Limits& limits) const {
    Goal brief = goal();
    if (brief.time_limit()) brief.seconds = std::min(*brief.time_limit(), kPartSeconds);
    return choose(ranks, limits, brief);
  }

 private:
  [[nodiscard]] Goal goal() const {
    Goal goal = wanted_.overrides.quick ? kQuickGoal : wanted_.overrides.goal.value_or(Goal{});
    if (wanted_.seconds) goal.seconds = wanted_.seconds;
    return goal;
  }

  [[nodiscard]] Problem choose(const Ranks& ranks, const Limits& limits, const Goal& goal) const {
    const int count = narrow(std::ssize(ranks));
    Problem problem = given_;
    if (count != wanted_.launched) {
      problem.grid = squarest_grid(count);
      problem.grid.mapping = given_.grid.mapping;
      // Each rank keeps as much of the matrix as it has in the whole system.
      const double order = static_cast<double>(given_.n) * std::sqrt(1.0 * count / wanted_.launched);
      problem.n = std::max<Index>(1, static_cast<Index>(order));
    }
    if (sweep_.one_block_size_each) problem.nb = default_block_size(problem.n, problem.grid, on_gpu_);
    if (!wanted_.needs_rates()) return problem;

    const Overrides& overrides = wanted_.overrides;
    tuning::Wishes wishes{.goal = goal};
    if (!wanted_.plans_order()) wishes.n = problem.n;
    if (!sweep_.one_block_size_each && !overrides.plans_block_size) wishes.nb = problem.nb;
    const tuning::Target target = tuning::target_of(ranks, limits, provenance_.transport);
    const bool grid_given = wanted_.file || !overrides.ps.empty() || !overrides.qs.empty();
    if (grid_given) wishes.p = problem.grid.p;
    Problem planned = tuning::make_plan(target, wishes).problem;
    if (grid_size(planned.grid) != count) {  // a rank that sat out would not be tested
      wishes.p = problem.grid.p;
      planned = tuning::make_plan(target, wishes).problem;
    }
    if (wanted_.file) {
      planned.algorithm = problem.algorithm;
      planned.grid = problem.grid;
    }
    planned.algorithm.update_depth = problem.algorithm.update_depth;
    return planned;
  }

  const Wanted& wanted_;
  const Provenance& provenance_;
  bool on_gpu_;
  Sweep sweep_;
  Problem given_;
};

}  // namespace

void require_acceptable(const Wanted& wanted) {
  const Overrides& overrides = wanted.overrides;
  if (std::max({overrides.orders.size(), overrides.block_sizes.size(), overrides.ps.size(),
                overrides.qs.size()}) > 1)
    throw InputError("accept solves one problem: give -N, --nb, -P and -Q one value each");
  const Sweep sweep = given_sweep(wanted, false);
  if (!sweep.checks() || sweep.threshold > Sweep{}.threshold) {
    throw InputError(
        fmt::format("a threshold of {} turns the residual check off or weakens it, and accept needs it; pass "
                    "--threshold {}",
                    sweep.threshold, Sweep{}.threshold));
  }
  const Problem problem = chosen_test(sweep);
  if (problem.n == 0) throw InputError("N is 0, which tests nothing");
  if (grid_size(problem.grid) != wanted.launched) {
    throw InputError(fmt::format(
        "the {} x {} grid has {} places, and accept tests all {} ranks of the job; set -P and -Q to match",
        problem.grid.p, problem.grid.q, grid_size(problem.grid), wanted.launched));
  }
}

Problems choose_problems(const Wanted& wanted, const Provenance& provenance, int rank) {
  const Ranks& all = provenance.ranks;
  const Chooser chooser(wanted, provenance);
  Problems problems{.system = chooser.for_system(), .threshold = chooser.sweep().threshold};
  if (chooser.sweep().size() > 1) {
    problems.notices.push_back(
        fmt::format("Of the input's {} tests, only the first with the largest N and grid is run.",
                    chooser.sweep().size()));
  }

  std::map<int, Ranks> by_number;
  for (const RankInfo& each : all) by_number[each.node].push_back(each);
  std::vector<Ranks> nodes;
  nodes.reserve(by_number.size());
  for (const auto& [number, node] : by_number) nodes.push_back(node);
  const Ranks node = typical(nodes, by_number.at(all[rank].node));
  problems.node = chooser.for_part(node, provenance.limits);
  if (!all[rank].has_gpu()) return problems;

  std::vector<Ranks> gpus;
  for (const RankInfo& each : all) {
    gpus.push_back({each});
    gpus.back().front().node_bytes_available /= std::ssize(by_number.at(each.node));
  }
  Limits alone = provenance.limits;
  alone.cpu_share = 0;
  problems.gpu = chooser.for_part(typical(gpus, gpus[rank]), alone);
  return problems;
}

Sweep Problems::system_sweep() const {
  Sweep sweep = tuning::sweep_of(system);
  sweep.threshold = threshold;
  sweep.update_depth = system.algorithm.update_depth;
  return sweep;
}

}  // namespace tandem::acceptance
