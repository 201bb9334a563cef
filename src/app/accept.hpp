// xhpl accept: tests a machine against criteria.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct AcceptCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  ClusterOptions cluster;
};

void add_options(const Options& options, AcceptCommand& command);
ExitCode execute(const Job& job, const AcceptCommand& command);

}  // namespace tandem
