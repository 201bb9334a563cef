#include "tuning/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "tuning/parameters.hpp"

namespace tandem::tuning {
namespace {

// Cores that have less of the GPU's rate than this cannot gain a measurable part of the whole.
constexpr double kLeastCoresPart = 0.03;

bool has_two_sides(const Grid& grid) { return grid.p > 1 && grid.q > 1; }

}  // namespace

std::string Setting::options() const {
  std::vector<std::string> parts;
  if (crew.threads) parts.push_back(fmt::format("--threads {}", *crew.threads));
  if (crew.threads_per_core) parts.push_back(fmt::format("--threads-per-core {}", *crew.threads_per_core));
  if (cpu_share) parts.push_back(fmt::format("--cpu-share {:g}", *cpu_share));
  return fmt::format("{}", fmt::join(parts, " "));
}

Space::Space(const Target& target, const Problem& plan, const Wishes& wishes, const Staffing& staffing,
             const Objective& objective)
    : start_{.problem = plan, .cpu_share = target.cpu_share}, threads_(staffing.threads) {
  if (objective.needs_power()) add_cores(target, staffing, objective);

  const std::vector<Grid> grids = candidate_grids(target, wishes);
  std::vector<Change> changes;
  for (const Grid& grid : grids) {
    if (grid == plan.grid) continue;
    changes.push_back({fmt::format("{}x{}", grid.p, grid.q), [=](Setting& to) { to.problem.grid = grid; }});
  }
  add("grid", std::exchange(changes, {}));

  for (const Index nb : wishes.nb ? std::vector<Index>{} : candidate_block_sizes(target, plan))
    changes.push_back({std::to_string(nb), [=](Setting& to) { to.problem.nb = nb; }});
  add("NB", std::exchange(changes, {}));

  if (!objective.needs_power()) add_cores(target, staffing, objective);

  const auto flip = [](Setting& to) {
    Mapping& mapping = to.problem.grid.mapping;
    mapping = mapping == Mapping::RowMajor ? Mapping::ColumnMajor : Mapping::RowMajor;
  };
  if (std::ranges::any_of(grids, has_two_sides)) changes.push_back({"flipped", flip, has_two_sides});
  add("PMAP", changes);
  add_algorithm(grids, target.on_gpu());
}

void Space::add(const std::string& name, std::vector<Change> changes) {
  if (changes.empty()) return skipped_.push_back(name);
  dimensions_.push_back({name, std::move(changes)});
}

void Space::add_algorithm(const std::vector<Grid>& grids, bool on_gpu) {
  for (const Parameter& parameter : algorithm_parameters()) {
    std::set<Index> seen{parameter.get(start_.problem.algorithm)};
    std::vector<Change> changes;
    for (const Grid& some_grid : grids) {
      for (const Index code : parameter.choices(some_grid, on_gpu)) {
        if (!seen.insert(code).second) continue;
        changes.push_back(
            {std::to_string(code), [=](Setting& to) { parameter.set(to.problem.algorithm, code); },
             [=](const Grid& grid) { return std::ranges::contains(parameter.choices(grid, on_gpu), code); }});
      }
    }
    add(parameter.name, changes);
  }
}

void Space::add_cores(const Target& target, const Staffing& staffing, const Objective& objective) {
  const model::Figures& figures = target.figures;
  const double cores_part = figures.cores_gflops / (figures.cores_gflops + figures.sustained_gflops());
  const bool cores_count = !target.on_gpu() || (cores_part >= kLeastCoresPart && target.cpu_share != 0.0);

  std::vector<Change> changes;
  if (objective.needs_power() && target.on_gpu() && !target.cpu_share) {
    // In hundredths, as a user would type them.
    for (const double part : std::set{0.0, std::floor(100 * cores_part / 2) / 100})
      changes.push_back({fmt::format("{:g}", part), [=](Setting& to) { to.cpu_share = part; }});
  }
  if (objective.needs_power()) add("CPU share", std::exchange(changes, {}));

  const auto offer = [&](std::string value, const Crew& crew) {
    if (!staffing.is_fixed) changes.push_back({std::move(value), [=](Setting& to) { to.crew = crew; }});
  };
  std::set<int> counts{0, staffing.threads};
  for (const int eighths : {4, 6, 2, 7, 5, 3, 1}) {
    const int count = staffing.threads * eighths / 8;
    if (objective.needs_power() && counts.insert(count).second)
      offer(std::to_string(count), {.threads = count});
  }
  for (int count = 2; cores_count && count <= staffing.most_threads_per_core; count *= 2)
    offer(fmt::format("{} per core", count), {.threads_per_core = count});
  add("threads", changes);
}

template <class Visit>
void Space::for_each_change(const Choice& choice, Visit visit) const {
  for (std::size_t axis = 0; axis < dimensions_.size(); ++axis) {
    if (choice[axis] > 0) visit(dimensions_[axis].name, dimensions_[axis].changes[choice[axis] - 1]);
  }
}

std::vector<int> Space::sizes() const {
  std::vector<int> sizes(dimensions_.size());
  std::ranges::transform(dimensions_, sizes.begin(), [](const Dimension& dimension) {
    return static_cast<int>(dimension.changes.size()) + 1;
  });
  return sizes;
}

Setting Space::setting(const Choice& choice) const {
  Setting setting = start_;
  for_each_change(choice, [&](const std::string&, const Change& change) { change.apply(setting); });
  return setting;
}

bool Space::is_distinct(const Choice& choice) const {
  const Grid grid = setting(choice).problem.grid;
  bool distinct = true;
  for_each_change(choice,
                  [&](const std::string&, const Change& change) { distinct &= change.has_effect(grid); });
  return distinct;
}

std::string Space::describe(const Choice& choice) const {
  std::vector<std::string> parts;
  for_each_change(choice, [&](const std::string& name, const Change& change) {
    parts.push_back(name + ' ' + change.value);
  });
  return parts.empty() ? "the plan" : fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> Space::searched() const {
  std::vector<std::string> names(dimensions_.size());
  std::ranges::transform(dimensions_, names.begin(), &Dimension::name);
  return names;
}

}  // namespace tandem::tuning
