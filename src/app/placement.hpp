// xhpl placement: shows each rank's GPU, cores and memory.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct PlacementCommand {
  machine::SiteOptions site;
  double stall_seconds = kDefaultStallSeconds;
  std::optional<std::string> json_file;
  std::optional<std::string> topology_file;  ///< plans for that machine, with the two members below
  int ranks = 1;
  std::vector<std::string> gpus;
};

void add_options(const Options& options, PlacementCommand& command);
ExitCode execute(const Job& job, const PlacementCommand& command);

}  // namespace tandem
