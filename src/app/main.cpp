#include <string>
#include <variant>
#include <vector>

#include "app/command_line.hpp"
#include "app/run_job.hpp"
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

Assignment read_assignment(const std::vector<std::string>& arguments) {
  const auto assign = [](const auto& kind) {
    return Assignment{stall_seconds(kind), [kind](const Job& job) { return execute(job, kind); }};
  };
  return std::visit(assign, parse_command_line(arguments));
}

}  // namespace
}  // namespace tandem

int main(int argc, char** argv) {
  return tandem::run_job(argc, argv, tandem::read_assignment, tandem::print_error);
}
