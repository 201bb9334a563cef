#include "app/benchmark.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <system_error>

#include "app/invocation.hpp"
#include "app/shared_input.hpp"
#include "app/with_session.hpp"
#include "campaign/dry_run.hpp"
#include "campaign/emulation.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/input_error.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "machine/launch.hpp"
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

std::optional<Choices> choices_of(const Overrides& overrides, const Sweep& asked) {
  std::vector<std::string> options;
  if (overrides.quick) options.emplace_back("-N quick");
  if (const auto& goal = overrides.goal) {
    options.push_back(
        goal->memory ? fmt::format("-N {}{:g}%", goal->in_host_memory ? "host:" : "", 100 * *goal->memory)
                     : "-N auto");
  }
  if (overrides.plans_block_size) options.emplace_back("--nb auto");
  if (options.empty()) return std::nullopt;
  return Choices{fmt::format("{}", fmt::join(options, " ")), asked};
}

std::optional<std::string> results_path(const BenchmarkCommand& command) {
  // A job script can have --json FILE --resume from its first start on. Elsewhere no file means a typing
  // slip.
  if (command.json_file || !command.resume) return command.json_file;
  if (command.resume->empty()) return newest_unasked_results();
  if (!std::filesystem::exists(*command.resume))
    throw InputError(fmt::format("there is no results file {} to resume", *command.resume));
  return command.resume;
}

// Rank 0's files. Nothing is renamed or written until all names are known to be fit.
class RunFiles {
 public:
  RunFiles(const BenchmarkCommand& command, const HplDat& input, Provenance& provenance)
      : command_(command), input_(input), provenance_(provenance), results_path_(results_path(command)) {
    std::vector<std::pair<std::string, std::string_view>> names;
    const auto add = [&](const std::string& path, std::string_view role) {
      for (const auto& [other, other_role] : names) require_different(path, role, other, other_role);
      require_creatable(path);
      names.emplace_back(path, role);
    };
    if (provenance.input) add(provenance.input->path, "the input");
    if (results_path_) add(*results_path_, command.json_file ? "--json" : "--resume");
    if (input.destination == Destination::File) add(input.output_file, "the output file");
    if (command.trace_file) add(*command.trace_file, "--trace");
  }

  std::optional<EarlierTests> resume_results(const Sweep& asked) {
    Resumption resumption = resume(results_path_.value(), asked, provenance_);
    results_.emplace(std::move(resumption.file));
    return std::move(resumption.earlier);
  }

  OutputFile open_trace() { return noted(OutputFile::create(command_.trace_file.value())); }

  Reporter open_reporter(bool is_long) {
    if (!results_ && results_path_) results_.emplace(noted(create_results(results_path_, "run")));
    if (!results_ && is_long) open_unasked_results();
    return {open_log(), std::move(results_),
            standard_output_is_terminal() ? std::optional(OutputFile::standard_output()) : std::nullopt};
  }

 private:
  OutputFile noted(OutputFile file) {
    if (file.notice()) provenance_.notices.push_back(*file.notice());
    return file;
  }

  void open_unasked_results() {
    try {
      results_.emplace(create_results(std::nullopt, "run"));
    } catch (const std::system_error& failure) {
      // netlib's HPL runs in a folder that it cannot write to.
      provenance_.notices.push_back(
          fmt::format("This run cannot be resumed: {}. Name a results file with --json.", failure.what()));
    }
  }

  OutputFile open_log() {
    if (input_.destination == Destination::StandardOutput) return OutputFile::standard_output();
    if (input_.destination == Destination::StandardError) return OutputFile::standard_error();
    OutputFile log = noted(OutputFile::create(input_.output_file));
    OutputFile::standard_error().write(added_line("xhpl: the log goes to " + input_.output_file));
    return log;
  }

  const BenchmarkCommand& command_;
  const HplDat& input_;
  Provenance& provenance_;
  std::optional<std::string> results_path_;
  std::optional<OutputFile> results_;
};

ExitCode measure(const Job& job, const BenchmarkCommand& command, const HplDat& input, const Sweep& asked,
                 Provenance provenance, Session& session) {
  const Communicator& world = job.world();
  session.describe(provenance);
  provenance.choices = choices_of(command.overrides, asked);

  std::optional<RunFiles> files;
  std::optional<EarlierTests> earlier;
  job.on_root([&] {
    files.emplace(command, input, provenance);
    if (command.resume) earlier = files->resume_results(asked);
  });
  Tally tally = earlier ? earlier->tally : Tally{};
  world.broadcast(std::as_writable_bytes(std::span(&tally, 1)), 0);
  const std::string stored = world.broadcast(earlier && provenance.choices ? earlier->sweep : "", 0);
  const Sweep sweep =
      stored.empty() ? tuning::choose_sweep(world, session.site(), input.sweep, command.overrides, provenance)
                     : with_stored_choices(asked, stored);
  require_ranks(sweep, world.size());

  std::optional<Reporter> reporter;
  std::optional<OutputFile> trace_file;
  job.on_root([&] {
    if (command.trace_file) trace_file.emplace(files->open_trace());
    reporter.emplace(files->open_reporter(is_long(sweep, &session)));
  });
  std::optional<Tracer> tracer;
  if (command.trace_file) tracer.emplace(world, session.site().host, std::move(trace_file));
  const SweepOutputs outputs{
      .reporter = reporter ? &*reporter : nullptr,
      .tracer = tracer ? &*tracer : nullptr,
      .times_ranks = world.reduce(reporter && reporter->has_results() ? 1 : 0, Reduction::Max) != 0};

  job.interruptible(
      [&] {
        job.on_root([&] { reporter->begin_run(provenance, sweep, earlier); });
        tally = run_sweep(session, sweep, tally, outputs);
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
  HplDat input = provenance.input ? parse_hpl_dat(provenance.input->text, provenance.input->path) : HplDat{};
  input.sweep.repeats = command.repeats;
  input.sweep.moduli = command.moduli;
  provenance.notices = input.notices;

  if (command.dry_run) {
    job.on_root([&] {
      const bool on_gpu = machine::would_use_gpu(command.site.device);
      if (command.moduli > 0 && !on_gpu)
        throw InputError(
            "--emulate-fp64 needs a GPU, and there is none here; add --device gpu to size a GPU job");
      const Sweep sweep = complete_sweep(input.sweep, command.overrides, ranks, on_gpu);
      const auto threads =
          command.site.threads ? command.site.threads : machine::omp_threads(machine::current_environment());
      write_dry_run(OutputFile::standard_output(), provenance, sweep, on_gpu, threads);
    });
    return ExitCode::Success;
  }

  // This comes before the count of ranks, since another MPI's launcher is the likelier cause of too few.
  const machine::Site site = machine::settle(job.world(), command.site);
  require_able_to_emulate(job.world(), command.moduli, site.gpu);
  const Sweep asked = complete_sweep(input.sweep, command.overrides, ranks, site.gpu.has_value());
  require_ranks(asked, ranks);

  const bool may_need_results = !command.json_file && !command.resume && is_long(asked, nullptr);
  const SessionOptions options{.limits = command.limits,
                               .transport = command.cluster.transport,
                               .needs_rates = command.overrides.chooses_order() || may_need_results,
                               .meters = !command.no_telemetry};
  ExitCode code = ExitCode::Success;
  with_session(job, job.world(), site, options,
               [&](Session& session) { code = measure(job, command, input, asked, provenance, session); });
  return code;
}

}  // namespace tandem
