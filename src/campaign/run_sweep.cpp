#include "campaign/run_sweep.hpp"

namespace tandem {

Tally run_sweep(Session& session, const Sweep& sweep, const SweepOutputs& outputs) {
  Reporter* const reporter = outputs.reporter;
  const auto adjust = [&](Request& request) {
    request.times_ranks = outputs.times_ranks;
    request.traces = outputs.tracer != nullptr;
    if (reporter == nullptr) return;
    request.on_progress = [reporter](double fraction, double seconds) {
      reporter->advance(fraction, seconds);
    };
  };
  Tally tally;
  for (Index index = 0; index < sweep.size(); ++index) {
    if (reporter != nullptr) reporter->begin_test(index, sweep.test(index));
    const TestRecord test = session.run_test(index, sweep.test(index), sweep.threshold, adjust);
    tally.add(test.verdict);
    if (reporter != nullptr) reporter->end_test(test);
    if (outputs.tracer != nullptr) outputs.tracer->add(test);
  }
  return tally;
}

ExitCode exit_code(const Tally& tally) {
  return tally.failed + tally.skipped == 0 ? ExitCode::Success : ExitCode::TestFailedOrSkipped;
}

}  // namespace tandem
