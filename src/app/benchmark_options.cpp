#include <fmt/core.h>

#include "app/benchmark.hpp"
#include "app/emulation_option.hpp"
#include "app/problem_options.hpp"
#include "formats/input_error.hpp"

namespace tandem {

void add_options(const Options& options, BenchmarkCommand& command) {
  options.value("FILE", "", "The input; HPL.dat in the working folder if not given. With -N none is needed",
                [&](Text text) { command.input_file = text; });
  options.flag("--dry-run", "Print the parameters and the memory needed", command.dry_run);
  options.value("--json", "FILE", "Also write the results as JSON Lines",
                [&](Text text) { command.json_file = convert::file_name(text); });
  options.value("--repeat", "K", "Run each test K times, and give the median and the spread",
                [&](Text text) { command.repeats = convert::integer(text, 1, kMaxRepeats); });
  options.optional_value("--resume", "[FILE]",
                         "Go on from a results file: FILE, --json's, or the newest that was written unasked",
                         [&](Text text) { command.resume = text; });
  add_emulation_option(options, command.moduli);
  options.flag("--locate-faults", "Carry checksums that trace a silent corruption to its rank",
               command.limits.locates_faults);
  options.flag("--no-telemetry", "Read no sensors during the tests", command.no_telemetry);
  options.value("--trace", "FILE", "Write a timeline of all ranks, for Perfetto",
                [&](Text text) { command.trace_file = convert::file_name(text); });
  options.excludes("--json", "--dry-run");
  options.excludes("--resume", "--dry-run");
  options.excludes("--trace", "--dry-run");
  add_options(options, command.overrides);
  add_options(options, command.limits);
  add_options(options, command.cluster);
  add_options(options, command.site);
}

void reconcile(BenchmarkCommand& command) {
  reconcile(command.overrides, command.dry_run);
  if (command.moduli > 0 && command.site.device == machine::Device::Cpu)
    throw InputError("--emulate-fp64 needs a GPU, so it cannot go with --device cpu");
  if (command.json_file && command.resume && !command.resume->empty() &&
      command.resume != command.json_file) {
    throw InputError(fmt::format(
        "--resume {} and --json {} name two results files; if the first is the input, put it before --resume",
        *command.resume, *command.json_file));
  }
}

}  // namespace tandem
