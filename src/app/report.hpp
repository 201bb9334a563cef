// xhpl report: turns results files into a summary, a table or a page.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct ReportCommand {
  std::vector<std::string> paths;
  std::optional<std::string> baseline;
  std::optional<std::string> html_file;
  bool csv = false;
  std::string title;
  std::vector<std::string> signers;
};

void add_options(const Options& options, ReportCommand& command);
ExitCode execute(const Job& job, const ReportCommand& command);

}  // namespace tandem
