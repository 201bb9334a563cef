#include "acceptance/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/input_error.hpp"

namespace tandem::acceptance {
namespace {

void require_rate(double rate) {
  if (!std::isfinite(rate) || rate <= 0) throw InputError(fmt::format("{} is not a rate", rate));
}

void require_sense(const Round& round, const Opening& opening) {
  const auto require = [&](int rank) {
    if (rank < 0 || rank >= std::ssize(opening.members))
      throw InputError(fmt::format("a round names rank {}, which its run does not have", rank));
  };
  for (const Solve& solve : round.solves) {
    if (solve.ranks.empty()) throw InputError("a round has a solve without ranks");
    std::ranges::for_each(solve.ranks, require);
    std::ranges::for_each(solve.faults, require, &Fault::rank);
    if (solve.verdict == Verdict::Passed) require_rate(solve.gflops);
    if (round.stage == Stage::Gpu && opening.members[solve.ranks.front()].gpu.empty())
      throw InputError("the gpu stage has a rank without a GPU");
  }
  std::ranges::for_each(round.gpus, require, &RankSensors::rank);
  std::ranges::for_each(round.links, require, &Link::first);
  std::ranges::for_each(round.links, require, &Link::second);
  std::ranges::for_each(round.links, require_rate, &Link::gb_per_s);
}

Point point_of(const Solve& solve, double seconds, const std::map<int, Sensors>& readings) {
  Point point{.seconds = seconds,
              .gflops = solve.gflops,
              .slowest_gflops = solve.gflops,
              .cpu_share = solve.cpu_share};
  for (const int rank : solve.ranks) {
    const auto found = readings.find(rank);
    if (found == readings.end()) continue;
    const Sensors& sensors = found->second;
    if (sensors.watts) point.watts = point.watts.value_or(0) + *sensors.watts;
    point.celsius = std::max(point.celsius, sensors.celsius);
  }
  return point;
}

Point absorb(Point point, const Point& later) {
  point.slowest_gflops = std::min(point.slowest_gflops, later.slowest_gflops);
  point.celsius = std::max(point.celsius, later.celsius);
  return point;
}

void add_rate(Series& series, const Point& point) {
  series.slowest = series.rated == 0 ? point.gflops : std::min(series.slowest, point.gflops);
  series.fastest = std::max(series.fastest, point.gflops);
  if (series.rated++ % series.stride != 0) {
    series.points.back() = absorb(series.points.back(), point);
    return;
  }
  if (series.points.size() == Series::kMostPoints) {
    for (std::size_t i = 0; i < Series::kMostPoints / 2; ++i)
      series.points[i] = absorb(series.points[2 * i], series.points[2 * i + 1]);
    series.points.resize(Series::kMostPoints / 2);
    series.stride *= 2;
  }
  series.points.push_back(point);
}

// A part with that many different solutions is a culprit already.
void add_digest(Series& series, const Solve& solve) {
  const std::pair key{solve.arithmetic, solve.digest};
  if (series.digests.size() < Series::kMostDigests || series.digests.contains(key)) ++series.digests[key];
}

}  // namespace

void keep_worst(Sensors& worst, const Sensors& other) {
  // An empty optional is less than any value.
  worst.watts = std::max(worst.watts, other.watts);
  worst.celsius = std::max(worst.celsius, other.celsius);
  if (other.clock_mhz) worst.clock_mhz = std::min(worst.clock_mhz.value_or(HUGE_VAL), *other.clock_mhz);
  if (other.ecc_errors) worst.ecc_errors = worst.ecc_errors.value_or(0) + *other.ecc_errors;
  worst.thermal_slowdown = std::max(worst.thermal_slowdown, other.thermal_slowdown);
  worst.hardware_slowdown = std::max(worst.hardware_slowdown, other.hardware_slowdown);
}

void Evidence::add(Opening opening) {
  if (opening.members.empty()) throw InputError("an acceptance run has no ranks");
  if (std::ranges::any_of(opening.members, [](const Member& member) { return member.host.empty(); }))
    throw InputError("a rank has no host");
  // Every comparison with NaN is false, and would pass.
  for (const NumericCriterion& criterion : kNumericCriteria) {
    if (!std::isfinite((opening.criteria.*criterion.value).value_or(0)))
      throw InputError(fmt::format("{} is not a finite number", criterion.key));
  }
  runs_.push_back({.opening = std::move(opening)});
}

void Evidence::add(const Round& round) {
  RunEvidence& run = current();
  require_sense(round, run.opening);
  ++run.rounds.at(static_cast<int>(round.stage));
  run.links.insert(run.links.end(), round.links.begin(), round.links.end());

  std::map<int, Sensors> readings;
  for (const auto& [rank, sensors] : round.gpus) keep_worst(run.sensors[rank], readings[rank] = sensors);

  for (const Solve& solve : round.solves) {
    Series& series = run.series[{round.stage, solve.ranks.front()}];
    if (series.solves++ == 0) series.first = solve;
    series.seconds = round.seconds;
    if (solve.verdict == Verdict::Failed) {
      if (series.failure_seconds.size() < Series::kMostFailureTimes)
        series.failure_seconds.push_back(round.seconds);
      // One that the checksums traced says more than one that they did not.
      if (series.failed++ == 0 || (!solve.faults.empty() && series.failure.value().faults.empty()))
        series.failure = solve;
    } else if (solve.verdict != Verdict::Passed) {
      if (series.skipped++ == 0) series.skip_reason = solve.reason;
    } else {
      if (!round.soak) add_rate(series, point_of(solve, round.seconds, readings));
      if (!solve.arithmetic.empty()) add_digest(series, solve);
    }
  }
}

void Evidence::add(const StageEnd& end) {
  RunEvidence& run = current();
  const auto stage = static_cast<int>(end.stage);
  // A file that has lost lines may have lost a failure.
  run.finished.at(stage) = end.rounds > 0 && end.rounds == run.rounds.at(stage);
}

void Evidence::end_run() { current().ended = true; }

Criteria Evidence::criteria() const {
  Criteria criteria = runs_.empty() ? Criteria{} : runs_.front().opening.criteria;
  for (const RunEvidence& run : runs_) criteria = stricter(criteria, run.opening.criteria);
  return criteria;
}

RunEvidence& Evidence::current() {
  if (runs_.empty()) throw InputError("a round or stage comes before any acceptance record");
  return runs_.back();
}

}  // namespace tandem::acceptance
