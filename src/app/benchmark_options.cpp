#include "app/benchmark.hpp"
#include "app/problem_options.hpp"
#include "formats/input_error.hpp"

namespace tandem {

void add_options(const Options& options, BenchmarkCommand& command) {
  options.value("FILE", "", "The input; HPL.dat in the working folder if not given. With -N none is needed",
                [&](Text text) { command.input_file = text; });
  options.flag("--dry-run", "Print the parameters and the memory needed", command.dry_run);
  options.value("--json", "FILE", "Also write the results as JSON Lines",
                [&](Text text) { command.json_file = convert::file_name(text); });
  options.value("--trace", "FILE", "Write a timeline of all ranks, for Perfetto",
                [&](Text text) { command.trace_file = convert::file_name(text); });
  options.excludes("--json", "--dry-run");
  options.excludes("--trace", "--dry-run");
  add_options(options, command.overrides);
  add_options(options, command.limits);
  add_options(options, command.cluster);
  add_options(options, command.site);
}

void reconcile(BenchmarkCommand& command) {
  if (command.overrides.quick && !command.overrides.orders.empty())
    throw InputError("-N takes either quick or a list");
  if (command.overrides.quick && command.dry_run) {
    throw InputError("-N quick measures the machine, which --dry-run does not; give N as a number");
  }
  if (command.overrides.quick) command.overrides.orders = {0};
}

}  // namespace tandem
