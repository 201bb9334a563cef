#include "campaign/run_sweep.hpp"

#include <fmt/core.h>

#include <utility>

#include "formats/quantities.hpp"

namespace tandem {
namespace {

std::string explain(const Shortfall& shortfall, std::optional<Index> largest_order) {
  return fmt::format(
      "it needs {} of {}, and {} is available; {}", show_bytes(shortfall.needed), shortfall.of,
      show_bytes(shortfall.available),
      largest_order ? fmt::format("the largest N that fits is {}", *largest_order) : "no N fits");
}

TestRecord run_test(Solver& solver, const Sweep& sweep, Index index, const MemoryBudget& budget, int rank,
                    const SweepOutputs& outputs) {
  const Problem problem = sweep.test(index);
  if (const auto shortfall = budget.shortfall(problem)) {
    return {index, problem, Verdict::Skipped, explain(*shortfall, budget.largest_order(problem))};
  }
  Request request{.problem = problem,
                  .check = sweep.checks(),
                  .times_ranks = outputs.times_ranks,
                  .traces = outputs.tracer != nullptr,
                  .sharing = budget.sharing(problem, rank)};
  if (outputs.reporter != nullptr) {
    request.on_progress = [reporter = outputs.reporter](double fraction, double seconds) {
      reporter->advance(fraction, seconds);
    };
  }
  return judge(index, problem, solver.solve(request), sweep.threshold);
}

}  // namespace

TestRecord judge(Index index, const Problem& problem, Result result, double threshold) {
  switch (result.status) {
    case Status::OutOfMemory:
      return {index, problem, Verdict::Skipped,
              "a rank could not allocate memory that was free at the start; look for other jobs or a ulimit"};
    case Status::ZeroPivot:
      return {index, problem, Verdict::Skipped,
              fmt::format("the pivot of column {} is exactly zero", result.zero_pivot + 1)};
    case Status::NotFinite:
      return {index, problem, Verdict::Failed, "a pivot or the solution is NaN or infinite",
              std::move(result)};
    case Status::Sliced:
      throw std::logic_error("a slice is no test");
    case Status::Solved:
      break;
  }
  Verdict verdict = Verdict::Unchecked;
  if (threshold > 0) verdict = result.check.value().passes(threshold) ? Verdict::Passed : Verdict::Failed;
  return {index, problem, verdict, "", std::move(result)};
}

Tally run_sweep(Solver& solver, const Sweep& sweep, const MemoryBudget& budget, int rank,
                const SweepOutputs& outputs) {
  Reporter* const reporter = outputs.reporter;
  Tally tally;
  for (Index index = 0; index < sweep.size(); ++index) {
    if (reporter != nullptr) reporter->begin_test(index, sweep.test(index));
    const TestRecord test = run_test(solver, sweep, index, budget, rank, outputs);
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
