// Runs tests and judges them.
#pragma once

#include "campaign/memory_budget.hpp"
#include "campaign/reporter.hpp"
#include "campaign/tracer.hpp"
#include "formats/sweep.hpp"
#include "formats/test_record.hpp"
#include "tandem/solver.hpp"

namespace tandem {

enum class ExitCode { Success = 0, BadInputOrEnvironment = 1, TestFailedOrSkipped = 2, CriterionMissed = 3 };

/// The record of a test that the solver was given.
TestRecord judge(Index index, const Problem& problem, Result result, double threshold);

struct SweepOutputs {
  Reporter* reporter = nullptr;  ///< on rank 0 only
  Tracer* tracer = nullptr;      ///< on all ranks or none
  bool times_ranks = false;      ///< the same on all ranks
};

/// Collective over the solver's ranks, of which this is `rank`; all get the same tally. Without a tracer,
/// the solver's are the only messages.
Tally run_sweep(Solver& solver, const Sweep& sweep, const MemoryBudget& budget, int rank,
                const SweepOutputs& outputs);

ExitCode exit_code(const Tally& tally);

}  // namespace tandem
