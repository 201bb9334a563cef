#include "app/benchmark.hpp"
#include "app/problem_options.hpp"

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

void reconcile(BenchmarkCommand& command) { reconcile(command.overrides, command.dry_run); }

}  // namespace tandem
