// xhpl doctor: measures the machine and says what slows it down.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct DoctorCommand {
  machine::SiteOptions site;
  double stall_seconds = kDefaultStallSeconds;
  std::optional<std::string> json_file;
};

void add_options(const Options& options, DoctorCommand& command);
ExitCode execute(const Job& job, const DoctorCommand& command);

}  // namespace tandem
