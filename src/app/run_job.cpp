#include "app/run_job.hpp"

#include <mpi.h>

#include <csignal>

namespace tandem {
namespace {

ExitCode carry_out(const std::vector<std::string>& arguments, ReadAssignment read, ReportError report) {
  // The job needs its time limit from the start, and an error is for its rank 0 to report.
  Assignment assignment;
  std::exception_ptr unreadable;
  try {
    assignment = read(arguments);
  } catch (const std::exception&) {
    unreadable = std::current_exception();
  }
  const Job job(assignment.stall_seconds);
  ExitCode code = ExitCode::BadInputOrEnvironment;
  try {
    job.guard([&] {
      if (unreadable) std::rethrow_exception(unreadable);
      code = assignment.execute(job);
    });
  } catch (const std::exception& shared_by_all_ranks) {
    if (job.is_root()) report(shared_by_all_ranks.what());
  }
  // A launcher kills the job when any rank exits with an error, so none may until rank 0 has spoken.
  job.world().barrier();
  return code;
}

}  // namespace

int run_job(int argc, char** argv, ReadAssignment read, ReportError report) {
  try {
    int provided = 0;
    check_mpi(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    if (provided < MPI_THREAD_FUNNELED)
      throw std::runtime_error("this MPI library was built without threads");
    // A reader that goes away is then a failed write, which is reported, and not a silent death.
    if (std::signal(SIGPIPE, SIG_IGN) == SIG_ERR) throw std::runtime_error("cannot ignore SIGPIPE");
    const ExitCode code = carry_out({argv, argv + argc}, read, report);
    check_mpi(MPI_Finalize(), "MPI_Finalize");
    return static_cast<int>(code);
  } catch (const std::exception& failure) {
    report(failure.what());
    return static_cast<int>(ExitCode::BadInputOrEnvironment);
  }
}

}  // namespace tandem
