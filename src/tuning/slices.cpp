#include "tuning/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/input_error.hpp"
#include "lu/steps.hpp"
#include "model/prediction.hpp"
#include "model/units.hpp"

namespace tandem::tuning {
namespace {

using model::real;

// In parts of N. The early, middle and late part have 58%, 36% and 6% of the flops.
constexpr double kMiddleFrom = 0.75;
constexpr double kMiddleOrder = 0.6;
constexpr double kLateFrom = 0.4;
constexpr double kLateOrder = 0.3;

constexpr Index kFewestSteps = 4;           // with fewer, how the first panel starts decides the race
constexpr double kShortestSlice = 0.02;     // seconds
constexpr double kLargestSlicedPart = 0.7;  // of the whole run, beyond which that is the better buy
constexpr double kMeteringMargin = 1.5;     // a faster setting must still be metered

// Until there is a measurement: mapping and generating the matrix, and a warm-up or the opening of a solver.
constexpr double kSetUpBytesPerFlop = 0.03;
constexpr double kFixedSecondsOnGpu = 0.3;
constexpr double kStaffingSecondsOnGpu = 2;

}  // namespace

SlicedTrials::SlicedTrials(const Target& target, const Space& space, Stage& stage, const Objective& objective,
                           double shortest_metered_seconds)
    : target_(target),
      space_(space),
      stage_(stage),
      needs_power_(objective.needs_power()),
      staffing_seconds_(target.on_gpu() ? kStaffingSecondsOnGpu : 0) {
  const Choice start(space.sizes().size());
  const Setting plan = space.setting(start);
  const Index n = plan.problem.n;
  const double whole = predict(plan, n);
  const double metered = needs_power_ ? kMeteringMargin * shortest_metered_seconds : 0;
  if (whole < metered) {
    throw InputError(
        fmt::format("N = {} takes some {:.1f} s, and power is metered only over {:g} s; take a larger N", n,
                    whole, metered));
  }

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
  const Tuning tuning = Tuning::of(target_.on_gpu());
  const Index step =
      Steps({order, setting.problem.nb, setting.problem.grid}, tuning, tuning.widest_step).widest();
  Index steps = kFewestSteps;
  while (steps * step < order && predict(setting, order, steps * step) < seconds) steps += 1 + steps / 8;
  return steps * step;
}

// A slice starts with a panel that nothing hides, and so overrates whatever shortens that wait. Hardly
// any setting takes away more than half of it.
double SlicedTrials::bias(int level) const {
  const Setting plan = space_.setting(Choice(space_.sizes().size()));
  const auto waiting = [&](const Slice& slice) {
    Problem problem = plan.problem;
    problem.n = slice.order;
    const model::Prediction time = model::predict(problem, target_.sharing(), target_.figures, slice.columns);
    return (time.panel + time.communication) / time.seconds();
  };
  return std::max(0.0, waiting(levels_.at(level).front()) - waiting({.order = plan.problem.n})) / 2;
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
  const Crew crew = space_.setting(choice).crew;
  const auto known = slowness_.find(choice);
  // The model knows the launch's threads only.
  const double unknown =
      usual_slowness_ * (crew.threads && !target_.on_gpu() ? space_.threads() / real(*crew.threads) : 1);
  double seconds = crew == Crew{} ? 0 : 2 * staffing_seconds_;
  for (const Slice& slice : levels_.at(level)) {
    seconds += (known == slowness_.end() ? unknown : known->second) * predict(choice, slice);
    seconds += (slice.columns ? 1 : 2) * overhead(slice.order);  // the check generates the matrix again
  }
  return seconds;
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
  for (const Slice& slice : levels_.at(level)) {
    Setting sliced = setting;
    sliced.problem.n = slice.order;
    const double left = seconds_left();
    const std::optional<Timing> timing = stage_.solve(sliced, slice.columns);
    if (!timing && is_plan) throw InputError("a rank could not allocate memory that was free at the start");
    if (!timing) return std::nullopt;
    const double outside = (left - seconds_left() - timing->seconds) / (slice.columns ? 1 : 2);
    // The first time also maps the memory, as another grid or NB may have to again.
    double& usual = overheads_.try_emplace(slice.order, outside).first->second;
    usual = std::max(outside, (usual + outside) / 2);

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
