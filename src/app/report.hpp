// xhpl report: turns results files into a table or a page.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

struct ReportCommand {};

void add_options(const Options& options, ReportCommand& command);
ExitCode execute(const Job& job, const ReportCommand& command);

}  // namespace tandem
