// xhpl accept: tests a machine against criteria.
#pragma once

#include <map>

#include "acceptance/settings.hpp"
#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/choices.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct AcceptCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  std::optional<std::string> input_file;
  std::optional<std::string> config_file;
  std::optional<std::string> json_file;
  std::map<std::string, std::string> values;  ///< of the options that are also keys of the config file
  std::string one_of;
  bool across_nodes = false;
  Overrides overrides;
  ClusterOptions cluster;
  Limits limits;
  machine::SiteOptions site;
};

void add_options(const Options& options, AcceptCommand& command);

/// What `config` says, and over that the command line. Throws InputError.
acceptance::Settings settings_of(const AcceptCommand& command, const std::optional<InputFile>& config);

ExitCode execute(const Job& job, const AcceptCommand& command);

}  // namespace tandem
