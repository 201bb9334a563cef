// All of main() for a program whose ranks form a Job.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "app/job.hpp"
#include "campaign/run_sweep.hpp"

namespace tandem {

/// What a command line asks for.
struct Assignment {
  double stall_seconds = kDefaultStallSeconds;
  std::function<ExitCode(const Job&)> execute;
};

using ReadAssignment = Assignment (*)(const std::vector<std::string>& arguments);
using ReportError = void (*)(std::string_view message);

/// Starts and ends MPI, and gives the exit status. An error that all ranks share is reported by rank 0 alone.
int run_job(int argc, char** argv, ReadAssignment read, ReportError report);

}  // namespace tandem
