// Runs the tests of a sweep.
#pragma once

#include "campaign/reporter.hpp"
#include "campaign/session.hpp"
#include "campaign/tracer.hpp"
#include "formats/sweep.hpp"
#include "formats/test_record.hpp"

namespace tandem {

enum class ExitCode { Success = 0, BadInputOrEnvironment = 1, TestFailedOrSkipped = 2, CriterionMissed = 3 };

struct SweepOutputs {
  Reporter* reporter = nullptr;  ///< on rank 0 only
  Tracer* tracer = nullptr;      ///< on all ranks or none
  bool times_ranks = false;      ///< the same on all ranks
};

/// Runs the tests after those that `tally` counts. Collective over the session's ranks; all get the same
/// tally.
Tally run_sweep(Session& session, const Sweep& sweep, Tally tally, const SweepOutputs& outputs);

/// Whether `sweep` is expected to take over a minute. Without an inventory that has DGEMM rates it assumes
/// slow ranks, so that only a yes needs those to be measured.
bool is_long(const Sweep& sweep, const Session* session);

ExitCode exit_code(const Tally& tally);

}  // namespace tandem
