// Carries out each kind of Command. All are collective, and give every rank the same exit code.
#pragma once

#include "app/command_line.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

ExitCode execute(const Job& job, const BenchmarkCommand& command);
ExitCode execute(const Job& job, const PlacementCommand& command);
ExitCode execute(const Job& job, const DoctorCommand& command);

}  // namespace tandem
