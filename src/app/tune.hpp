// xhpl tune: searches for the fastest settings.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"
#include "tuning/planner.hpp"
#include "tuning/search.hpp"

namespace tandem {

struct TuneCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  double budget_seconds = Goal::kUsualSeconds;
  tuning::Objective objective;
  tuning::Wishes wishes;
  std::optional<std::string> output_file;
  std::optional<std::string> json_file;
  ClusterOptions cluster;
  Limits limits;
  machine::SiteOptions site;
};

void add_options(const Options& options, TuneCommand& command);
ExitCode execute(const Job& job, const TuneCommand& command);

}  // namespace tandem
