#include <mpi.h>

#include <csignal>
#include <string>
#include <variant>
#include <vector>

#include "app/command_line.hpp"
#include "formats/output_file.hpp"

namespace tandem {
namespace {

ExitCode execute(const Job& job, const PrintCommand& command) {
  job.on_root([&] { OutputFile::standard_output().write(command.text); });
  return ExitCode::Success;
}

template <class Kind>
double stall_seconds([[maybe_unused]] const Kind& command) {
  if constexpr (requires { command.cluster; }) return command.cluster.stall_seconds;
  if constexpr (requires { command.stall_seconds; }) return command.stall_seconds;
  return kDefaultStallSeconds;
}

ExitCode run(const std::vector<std::string>& arguments) {
  // The job needs its time limit from the start, and an error is for its rank 0 to report.
  Command command;
  std::exception_ptr unreadable;
  try {
    command = parse_command_line(arguments);
  } catch (const std::exception&) {
    unreadable = std::current_exception();
  }
  const Job job(std::visit([](const auto& kind) { return stall_seconds(kind); }, command));
  ExitCode code = ExitCode::BadInputOrEnvironment;
  try {
    job.guard([&] {
      if (unreadable) std::rethrow_exception(unreadable);
      code = std::visit([&](const auto& kind) { return execute(job, kind); }, command);
    });
  } catch (const std::exception& shared_by_all_ranks) {
    if (job.is_root()) print_error(shared_by_all_ranks.what());
  }
  // A launcher kills the job when any rank exits with an error, so none may until rank 0 has spoken.
  job.world().barrier();
  return code;
}

}  // namespace
}  // namespace tandem

int main(int argc, char** argv) {
  using tandem::check_mpi;
  try {
    int provided = 0;
    check_mpi(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    if (provided < MPI_THREAD_FUNNELED)
      throw std::runtime_error("this MPI library was built without threads");
    // A reader that goes away is then a failed write, which is reported, and not a silent death.
    if (std::signal(SIGPIPE, SIG_IGN) == SIG_ERR) throw std::runtime_error("cannot ignore SIGPIPE");
    const tandem::ExitCode code = tandem::run({argv, argv + argc});
    check_mpi(MPI_Finalize(), "MPI_Finalize");
    return static_cast<int>(code);
  } catch (const std::exception& failure) {
    tandem::print_error(failure.what());
    return static_cast<int>(tandem::ExitCode::BadInputOrEnvironment);
  }
}
