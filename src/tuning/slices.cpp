#include "tuning/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/input_error.hpp"
#include "lu/steps.hpp"
#include "model/prediction.hpp"
#include "model/units.hpp"
#include "tuning/parameters.hpp"

namespace tandem::tuning {
namespace {

using model::real;

// In parts of N. The early, middle and late part have 58%, 36% and 6% of the flops.
constexpr double kMiddleFrom = 0.75;
constexpr double kMiddleOrder = 0.6;
constexpr double kLateFrom = 0.4;
constexpr double kLateOrder = 0.3;

constexpr Index kFewestSteps = 4;           // with fewer, how the first panel starts decides the race
constexpr Index kOneStep = 1;               // as a column to stop at
constexpr double kShortestSlice = 0.02;     // seconds
constexpr double kLargestSlicedPart = 0.7;  // of the whole run, beyond which that is the better buy
constexpr double kMeteringMargin = 1.5;     // a faster setting must still be metered

// Until there is a measurement: mapping and generating the matrix, and a warm-up or the opening of a solver.
constexpr double kSetUpBytesPerFlop = 0.03;
constexpr double kFixedSecondsOnGpu = 0.3;
constexpr double kStaffingSecondsOnGpu = 2;

InputError too_short_to_meter(Index n, double seconds, double metered) {
  return InputError(
      fmt::format("N = {} takes some {:.1f} s, and power is metered only over {:g} s; take a larger N", n,
                  seconds, metered));
}

Index step_at(const Target& target, const Problem& problem, Index order) {
  return widest_step({order, problem.nb, problem.grid}, target.on_gpu());
}

}  // namespace

SlicedTrials::SlicedTrials(const Target& target, const Space& space, Stage& stage, const Objective& objective,
                           double shortest_metered_seconds)
    : target_(target),
      space_(space),
      stage_(stage),
      needs_power_(objective.needs_power()),
      shortest_metered_seconds_(shortest_metered_seconds),
      staffing_seconds_(target.on_gpu() ? kStaffingSecondsOnGpu : 0) {
  const Choice start(space.sizes().size());
  const Setting plan = space.setting(start);
  const Index n = plan.problem.n;
  const double whole = predict(plan, n);
  const double metered = needs_power_ ? kMeteringMargin * shortest_metered_seconds : 0;
  if (whole < metered) throw too_short_to_meter(n, whole, metered);

  const auto part = [&](double of_n) {
    const auto order = static_cast<Index>(of_n * real(n));
    return std::max<Index>(1, order > 4 * plan.problem.nb ? round_down(order, plan.problem.nb) : order);
  };
  const auto slice = [&](Index order, double seconds, Index from, Index to) {
    return Slice{order, columns_lasting(plan, order, std::max(seconds, kShortestSlice)), from, to};
  };
  std::vector slices{slice(n, metered, n, part(kMiddleFrom)),
                     slice(part(kMiddleOrder), 0, part(kMiddleFrom), part(kLateFrom)),
                     slice(part(kLateOrder), 0, part(kLateFrom), 0)};
  const auto is_worth_it = [&] {
    double seconds = 0;
    for (const Slice& each : slices) seconds += predict(start, each);
    return seconds < kLargestSlicedPart * whole;
  };
  if (!needs_power_ && is_worth_it()) {
    levels_.push_back({slices[1], slices[2]});
    levels_.back().front().stands_from = n;
  }
  // A whole run's mean power would hide its peak from a limit.
  while (is_worth_it() || (objective.max_watts && levels_.empty())) {
    levels_.push_back(slices);
    for (Slice& each : slices) each.columns = 2 * each.columns.value();
  }
  if (!objective.max_watts) levels_.push_back({Slice{.order = n, .stands_from = n}});
}

double SlicedTrials::predict(const Setting& setting, Index order, std::optional<Index> columns) const {
  Problem problem = setting.problem;
  problem.n = order;
  return model::predict(problem, {target_.usable, setting.cpu_share}, target_.figures, columns).seconds();
}

double SlicedTrials::predict(const Choice& choice, const Slice& slice) const {
  return predict(space_.setting(choice), slice.order, slice.columns);
}

Index SlicedTrials::columns_lasting(const Setting& setting, Index order, double seconds) const {
  const Index step = step_at(target_, setting.problem, order);
  Index steps = kFewestSteps;
  while (steps * step < order && predict(setting, order, steps * step) < seconds) steps += 1 + steps / 8;
  return steps * step;
}

// True if the first panel is the same work, done the same way.
bool SlicedTrials::start_alike(const Setting& first, const Setting& second, Index order) const {
  const auto is_equal = [&](const Parameter& parameter) {
    return parameter.get(first.problem.algorithm) == parameter.get(second.problem.algorithm);
  };
  return first.crew == second.crew && first.problem.grid == second.problem.grid &&
         step_at(target_, first.problem, order) == step_at(target_, second.problem, order) &&
         std::ranges::all_of(algorithm_parameters(), is_equal);
}

// A slice starts with a panel that nothing hides, and so overrates whatever shortens that wait. Hardly
// any setting takes away more than half of it.
double SlicedTrials::bias(const Choice& choice, const Choice& leader, int level) const {
  const Slice& first = levels_.at(level).front();
  if (start_alike(space_.setting(choice), space_.setting(leader), first.order)) return 0;
  const Setting plan = space_.setting(Choice(space_.sizes().size()));
  const auto waiting = [&](const Slice& slice) {
    Problem problem = plan.problem;
    problem.n = slice.order;
    const model::Prediction time = model::predict(problem, target_.sharing(), target_.figures, slice.columns);
    return (time.panel + time.communication) / time.seconds();
  };
  return std::max(0.0, waiting(first) - waiting({.order = plan.problem.n})) / 2;
}

std::optional<double> SlicedTrials::promise(const Choice& choice) const {
  Setting setting = space_.setting(choice);
  Target sharing_so = target_;
  sharing_so.cpu_share = setting.cpu_share;
  if (!space_.is_distinct(choice) || !fits(sharing_so, setting.problem)) return std::nullopt;
  // A smaller share is slower, and is tried for its power.
  return appraise(target_, setting.problem).gflops();
}

double SlicedTrials::overhead(Index order) const {
  if (const auto at_least = overheads_.lower_bound(order); at_least != overheads_.end())
    return at_least->second;
  const double bytes = sizeof(double) * real(order) * real(order) / target_.ranks;
  const double gflops = target_.figures.sustained_gflops();
  const double guess =
      bytes / (kSetUpBytesPerFlop * gflops * model::kGiga) + (target_.on_gpu() ? kFixedSecondsOnGpu : 0);
  if (overheads_.empty()) return guess;
  const auto& [largest, seconds] = *overheads_.rbegin();
  return seconds * std::pow(real(order) / real(largest), 2);
}

double SlicedTrials::cost(const Choice& choice, int level) const {
  const Setting setting = space_.setting(choice);
  const Crew& crew = setting.crew;
  const auto known = slowness_.find(choice);
  // The model knows the launch's threads only.
  const double unknown =
      usual_slowness_ * (crew.threads && !target_.on_gpu() ? space_.threads() / real(*crew.threads) : 1);
  const double slowness = known == slowness_.end() ? unknown : known->second;
  double seconds = crew == Crew{} ? 0 : 2 * staffing_seconds_;
  for (const Slice& slice : levels_.at(level)) {
    seconds += slowness * predict(choice, slice);
    if (is_cold(setting, slice) && &slice == &levels_.at(level).front())
      seconds += slowness * predict(setting, slice.order, kOneStep) + overhead(slice.order);
    seconds += (slice.columns ? 1 : 2) * overhead(slice.order);  // the check generates the matrix again
  }
  return seconds;
}

// The BLAS and MPI map their buffers as they use them. A whole run does not notice that, but a slice would.
bool SlicedTrials::is_cold(const Setting& setting, const Slice& slice) const {
  return !target_.on_gpu() && slice.columns && slice.order / setting.problem.grid.p > warm_rows_;
}

// Lengthens for good a slice that is over too soon for its power to be metered.
std::optional<Timing> SlicedTrials::time(const Setting& setting, Slice& slice) {
  Setting sliced = setting;
  sliced.problem.n = slice.order;
  if (is_cold(setting, slice)) {
    warm_rows_ = slice.order / setting.problem.grid.p;
    stage_.solve(sliced, kOneStep);
  }
  for (;;) {
    const double left = seconds_left();
    const std::optional<Timing> timing = stage_.solve(sliced, slice.columns);
    if (!timing) return std::nullopt;
    const double outside = (left - seconds_left() - timing->seconds) / (slice.columns ? 1 : 2);
    // The first time also maps the memory, as another grid or NB may have to again.
    double& usual = overheads_.try_emplace(slice.order, outside).first->second;
    usual = std::max(outside, (usual + outside) / 2);

    const bool is_too_short = needs_power_ && slice.order == setting.problem.n && !timing->watts &&
                              timing->seconds < shortest_metered_seconds_;
    if (!is_too_short) return timing;
    if (slice.columns.value_or(slice.order) >= slice.order)
      throw too_short_to_meter(slice.order, timing->seconds, shortest_metered_seconds_);
    const double stretch = kMeteringMargin * shortest_metered_seconds_ / timing->seconds;
    slice.columns =
        columns_lasting(setting, slice.order, stretch * predict(setting, slice.order, slice.columns));
  }
}

std::optional<Sample> SlicedTrials::run(const Choice& choice, int level) {
  const Setting setting = space_.setting(choice);
  const bool is_plan = std::ranges::count(choice, 0) == std::ssize(choice);
  const double before_staffing = seconds_left();
  stage_.staff(setting.crew);
  staffing_seconds_ = std::max(staffing_seconds_, before_staffing - seconds_left());

  Sample sample;
  double estimate = 0;
  double measured = 0;
  double predicted = 0;
  for (Slice& slice : levels_.at(level)) {
    const std::optional<Timing> timing = time(setting, slice);
    if (!timing && is_plan) throw InputError("a rank could not allocate memory that was free at the start");
    if (!timing) return std::nullopt;
    if (slice.order == setting.problem.n) sample.watts = timing->watts;
    const double of_slice = predict(choice, slice);
    estimate += (predict(setting, slice.stands_from) - predict(setting, slice.stands_to)) * timing->seconds /
                of_slice;
    measured += timing->seconds;
    predicted += of_slice;
  }
  slowness_[choice] = measured / predicted;
  if (setting.crew == Crew{}) usual_slowness_ = measured / predicted;
  if (needs_power_ && !sample.watts) {
    if (!is_plan) return std::nullopt;
    throw InputError(
        "the sensors gave no power for the GPUs or CPUs that do the work, which --max-watts and --objective "
        "efficiency need");
  }
  sample.gflops = credited_flops(setting.problem.n) / estimate / model::kGiga;
  if (on_trial) on_trial(choice, level, sample);
  return sample;
}

}  // namespace tandem::tuning
