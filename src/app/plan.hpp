// xhpl plan: writes an HPL.dat for a machine.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct PlanCommand {};

void add_options(const Options& options, PlanCommand& command);
ExitCode execute(const Job& job, const PlanCommand& command);

}  // namespace tandem
