// xhpl tune: searches for the fastest settings.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct TuneCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  ClusterOptions cluster;
};

void add_options(const Options& options, TuneCommand& command);
ExitCode execute(const Job& job, const TuneCommand& command);

}  // namespace tandem
