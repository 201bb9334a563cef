#include "tuning/modernise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/names.hpp"
#include "formats/quantities.hpp"
#include "tuning/parameters.hpp"

namespace tandem::tuning {
namespace {

constexpr const char* kAsAsked = "as asked";

template <class Value>
std::string listing(const std::vector<Value>& values) {
  const auto shown = values.begin() + std::min<Index>(kNetlibValuesPerList, std::ssize(values));
  return fmt::format("{}{}", fmt::join(values.begin(), shown, ", "), shown == values.end() ? "" : ", ...");
}

std::vector<std::string> sides_of(const std::vector<Grid>& grids) {
  std::vector<std::string> texts(grids.size());
  std::ranges::transform(grids, texts.begin(),
                         [](Grid grid) { return fmt::format("{}x{}", grid.p, grid.q); });
  return texts;
}

std::string explain_grid(const std::vector<Grid>& old, const Target& target) {
  std::string fastest =
      fmt::format("the model expects no grid of {} to be clearly faster", show_count(target.ranks, "rank"));
  const Index old_ranks = grid_size(std::ranges::max(old, {}, &grid_size));
  if (old_ranks == target.ranks) return fastest;
  return fmt::format("the old file was for {}, and {}; for another number, plan under mpirun or give --nodes",
                     show_count(old_ranks, "rank"), fastest);
}

}  // namespace

std::string explain_order(const Plan& plan, const Target& target, const Goal& goal) {
  if (plan.bound == Bound::Given) return kAsAsked;
  if (plan.bound == Bound::Time)
    return "the largest that ends within " + show_duration(goal.time_limit().value());
  return fmt::format("the largest within {:g}% of the {} memory", 100 * goal.memory_part(),
                     target.on_gpu() && !goal.in_host_memory ? "GPU" : "host");
}

Modernised modernise(const HplDat& old, const Target& target, Wishes wishes, bool keeps_orders) {
  const Sweep& before = old.sweep;
  const Plan largest = make_plan(target, wishes);
  std::vector<Index> orders;
  std::string why_orders = explain_order(largest, target, wishes.goal);
  if (keeps_orders) {
    Problem problem = largest.problem;
    for (const Index n : before.orders) {
      problem.n = n;
      if (fits(target, problem)) orders.push_back(n);
    }
    why_orders = orders.empty() ? "no old N fits the memory, and this is " + why_orders
                                : "the others do not fit the memory";
    if (orders.size() > kNetlibValuesPerList) {
      orders.resize(kNetlibValuesPerList);
      why_orders = fmt::format("the first {} that fit, since netlib's HPL reads no more", orders.size());
    }
  }
  if (!orders.empty()) wishes.n = std::ranges::max(orders);

  Modernised made{.file = old, .plan = orders.empty() ? largest : make_plan(target, wishes)};
  Problem& problem = made.plan.problem;
  if (orders.empty()) orders = {problem.n};
  made.changes = old.notices;
  const auto note = [&]<class Value>(std::string_view name, const std::vector<Value>& was,
                                     const std::vector<Value>& is, std::string_view why) {
    if (was != is)
      made.changes.push_back(fmt::format("{} {} -> {}: {}", name, listing(was), listing(is), why));
  };
  note("N", before.orders, orders, why_orders);
  note("NB", before.block_sizes, {problem.nb},
       wishes.nb ? kAsAsked : "the model expects no other to be clearly faster at this N on this grid");
  note("Grid", sides_of(before.grids), sides_of({problem.grid}),
       wishes.p || wishes.q ? kAsAsked : explain_grid(before.grids, target));

  const Mapping old_mapping = before.grids.front().mapping;
  if (problem.grid.p == 1 || problem.grid.q == 1) problem.grid.mapping = old_mapping;
  note("PMAP", std::vector{name_of(old_mapping)}, {name_of(problem.grid.mapping)},
       problem.grid.mapping == Mapping::ColumnMajor
           ? "that keeps the pivots and row swaps within nodes"
           : "the default, since column-major would keep no more of the row swaps within nodes");

  for (const Parameter& parameter : algorithm_parameters()) {
    const std::vector<Index> was = parameter.listed_in(before);
    const bool idle = parameter.choices(problem.grid, target.on_gpu()).empty();
    // netlib's HPL does not know BCAST 6.
    const bool is_foreign = parameter.name == "BCAST" && was.front() == static_cast<Index>(Broadcast::Native);
    if (idle && !is_foreign) parameter.set(problem.algorithm, was.front());
    note(parameter.name, was, {parameter.get(problem.algorithm)},
         idle ? "it has no effect, since " + parameter.idle_because : parameter.merit);
  }
  problem.algorithm.swap_threshold = before.swap_threshold;

  Sweep& after = made.file.sweep = sweep_of(problem);
  after.orders = orders;
  after.threshold = before.threshold;
  after.l1_transposed = before.l1_transposed;
  after.u_transposed = before.u_transposed;
  after.equilibration = before.equilibration;
  after.alignment = before.alignment;
  return made;
}

}  // namespace tandem::tuning
