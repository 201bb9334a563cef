#include "campaign/run_sweep.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

constexpr double kLongSeconds = 60;
constexpr double kSlowRankGflops = 5;
constexpr double kPartOfDgemmRate = 0.8;
constexpr double kSecondsPerTest = 1e-3;
constexpr double kSecondsPerColumn = 5e-6;

double slowest_gflops(const std::vector<RankInfo>& ranks) {
  double gflops = HUGE_VAL;
  for (const RankInfo& rank : ranks) gflops = std::min(gflops, rank.gpu_gflops + rank.cpu_gflops);
  return gflops;
}

}  // namespace

Tally run_sweep(Session& session, const Sweep& sweep, Tally tally, const SweepOutputs& outputs) {
  Reporter* const reporter = outputs.reporter;
  const auto adjust = [&](Request& request) {
    request.times_ranks = outputs.times_ranks;
    request.traces = outputs.tracer != nullptr;
    if (reporter == nullptr) return;
    request.on_progress = [reporter](double fraction, double seconds) {
      reporter->advance(fraction, seconds);
    };
  };
  for (Index index = tally.total(); index < sweep.size(); ++index) {
    if (reporter != nullptr) reporter->begin_test(index, sweep.test(index));
    const TestRecord test = session.run_test(index, sweep.test(index), sweep.threshold, adjust);
    tally.add(test.verdict);
    if (reporter != nullptr) reporter->end_test(test);
    if (outputs.tracer != nullptr) outputs.tracer->add(test);
  }
  return tally;
}

bool is_long(const Sweep& sweep, const Session* session) {
  const double measured = session != nullptr ? kPartOfDgemmRate * slowest_gflops(session->inventory()) : 0;
  const double rate = 1e9 * (measured > 0 ? measured : kSlowRankGflops);
  double seconds = 0;
  for (Index index = 0; index < sweep.size() && seconds <= kLongSeconds; index += sweep.variants()) {
    const Problem problem = sweep.test(index);
    double solving = credited_flops(problem.n) / rate / static_cast<double>(grid_size(problem.grid)) +
                     kSecondsPerColumn * static_cast<double>(problem.n);
    if (solving > 1 && session != nullptr && session->budget().shortfall(problem)) solving = 0;
    seconds += (solving + kSecondsPerTest) * static_cast<double>(sweep.variants());
  }
  return seconds > kLongSeconds;
}

ExitCode exit_code(const Tally& tally) {
  return tally.failed + tally.skipped == 0 ? ExitCode::Success : ExitCode::TestFailedOrSkipped;
}

}  // namespace tandem
