#include "app/benchmark.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "app/invocation.hpp"
#include "app/shared_input.hpp"
#include "app/with_session.hpp"
#include "campaign/dry_run.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/input_error.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "tuning/planned_sweep.hpp"

namespace tandem {
namespace {

constexpr const char* kDefaultInput = "HPL.dat";

// A broken link counts, so that it is reported and not passed over.
bool is_present(const std::string& path) {
  return std::filesystem::exists(std::filesystem::symlink_status(path));
}

std::optional<std::string> choose_input(const BenchmarkCommand& command) {
  if (command.input_file) {
    if (parse_integer(*command.input_file) && !is_present(*command.input_file)) {
      throw InputError(fmt::format(
          "there is no file '{}'; a list has commas and no blanks, as in -N 1000,2000", *command.input_file));
    }
    return command.input_file;
  }
  if (is_present(kDefaultInput)) return kDefaultInput;
  if (!command.overrides.orders.empty()) return std::nullopt;
  throw InputError(fmt::format(
      "there is no HPL.dat in {}. Name an input file (hpl_dat/ has some), or give a size: 'xhpl -N quick' or "
      "'xhpl -N 20000'. See --help",
      std::filesystem::current_path().string()));
}

OutputFile create_output(const std::string& path, Provenance& provenance) {
  OutputFile file = OutputFile::create(path);
  if (file.notice()) provenance.notices.push_back(*file.notice());
  return file;
}

OutputFile open_log(const HplDat& input, Provenance& provenance) {
  if (input.destination == Destination::StandardOutput) return OutputFile::standard_output();
  if (input.destination == Destination::StandardError) return OutputFile::standard_error();
  OutputFile log = create_output(input.output_file, provenance);
  OutputFile::standard_error().write(added_line("xhpl: the log goes to " + input.output_file));
  return log;
}

Reporter open_reporter(const BenchmarkCommand& command, const HplDat& input, Provenance& provenance) {
  const auto& json = command.json_file;
  if (json && provenance.input) require_different(*json, "--json", provenance.input->path, "the input");
  if (input.destination == Destination::File) {
    require_different(input.output_file, "the output file", provenance.input->path, "the input");
    if (json) require_different(*json, "--json", input.output_file, "the output file");
  }
  return {open_log(input, provenance), json ? std::optional(create_output(*json, provenance)) : std::nullopt,
          standard_output_is_terminal() ? std::optional(OutputFile::standard_output()) : std::nullopt};
}

OutputFile open_trace(const std::string& path, const BenchmarkCommand& command, const HplDat& input,
                      Provenance& provenance) {
  if (provenance.input) require_different(path, "--trace", provenance.input->path, "the input");
  if (command.json_file) require_different(path, "--trace", *command.json_file, "--json");
  if (input.destination == Destination::File)
    require_different(path, "--trace", input.output_file, "the output file");
  return create_output(path, provenance);
}

ExitCode measure(const Job& job, const BenchmarkCommand& command, const HplDat& input, Provenance provenance,
                 Session& session) {
  const Communicator& world = job.world();
  const machine::Site& site = session.site();
  session.describe(provenance);

  const Sweep sweep = tuning::choose_sweep(world, site, input.sweep, command.overrides, provenance);

  std::optional<Reporter> reporter;
  std::optional<OutputFile> trace_file;
  job.on_root([&] {
    if (command.trace_file) trace_file.emplace(open_trace(*command.trace_file, command, input, provenance));
    reporter.emplace(open_reporter(command, input, provenance));
  });
  std::optional<Tracer> tracer;
  if (command.trace_file) tracer.emplace(world, site.host, std::move(trace_file));
  const SweepOutputs outputs{.reporter = reporter ? &*reporter : nullptr,
                             .tracer = tracer ? &*tracer : nullptr,
                             .times_ranks = command.json_file.has_value()};

  Tally tally;
  job.interruptible(
      [&] {
        job.on_root([&] { reporter->begin_run(provenance, sweep); });
        tally = run_sweep(session, sweep, outputs);
      },
      [&](std::string_view signal) {
        reporter->interrupt(signal);
        if (tracer) tracer->finish();
      });
  job.on_root([&] {
    reporter->end_run(tally);
    if (tracer) tracer->finish();
  });
  return exit_code(tally);
}

}  // namespace

ExitCode execute(const Job& job, const BenchmarkCommand& command) {
  const int ranks = job.world().size();
  Provenance provenance = describe_invocation(command.arguments);
  provenance.limits = command.limits;
  provenance.input = share_input(job, [&] { return choose_input(command); });
  const HplDat input =
      provenance.input ? parse_hpl_dat(provenance.input->text, provenance.input->path) : HplDat{};
  provenance.notices = input.notices;

  if (command.dry_run) {
    job.on_root([&] {
      const bool on_gpu = machine::would_use_gpu(command.site.device);
      const Sweep sweep = complete_sweep(input.sweep, command.overrides, ranks, on_gpu);
      write_dry_run(OutputFile::standard_output(), provenance, sweep, on_gpu);
    });
    return ExitCode::Success;
  }

  // This comes before the count of ranks, since another MPI's launcher is the likelier cause of too few.
  const machine::Site site = machine::settle(job.world(), command.site);
  require_ranks(complete_sweep(input.sweep, command.overrides, ranks, site.gpu.has_value()), ranks);

  const SessionOptions options{.limits = command.limits,
                               .transport = command.cluster.transport,
                               .needs_rates = command.overrides.quick};
  ExitCode code = ExitCode::Success;
  with_session(job, job.world(), site, options,
               [&](Session& session) { code = measure(job, command, input, provenance, session); });
  return code;
}

}  // namespace tandem
