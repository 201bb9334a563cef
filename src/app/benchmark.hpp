// xhpl without a subcommand: runs a sweep.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/choices.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct BenchmarkCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  std::optional<std::string> input_file;
  Overrides overrides;
  Index repeats = 1;
  int moduli = 0;
  bool dry_run = false;
  std::optional<std::string> json_file;
  std::optional<std::string> resume;  ///< empty if --resume names no file
  std::optional<std::string> trace_file;
  bool no_telemetry = false;
  ClusterOptions cluster;
  Limits limits;
  machine::SiteOptions site;
};

void add_options(const Options& options, BenchmarkCommand& command);
/// Throws InputError for options that contradict each other.
void reconcile(BenchmarkCommand& command);
ExitCode execute(const Job& job, const BenchmarkCommand& command);

}  // namespace tandem
