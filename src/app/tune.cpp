#include "app/tune.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "app/invocation.hpp"
#include "app/problem_options.hpp"
#include "campaign/header.hpp"
#include "formats/input_error.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"
#include "machine/samples.hpp"
#include "tuning/dat_output.hpp"
#include "tuning/live_stage.hpp"
#include "tuning/outcome.hpp"

namespace tandem {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// With less, the seconds that the model's measurement takes are better spent on trials.
constexpr double kLeastBudgetToMeasure = 60;
// For MPI to start and end, and for a last trial that is slower than expected.
constexpr double kReservedSeconds = 0.6;
constexpr double kReservedPart = 0.02;

constexpr int kMostThreadsPerCore = 8;
// Older GPUs have no counter of energy, and their power is sampled for longer.
constexpr int kFirstWithEnergyCounter = 70;  // compute capability

// It must come before settle, which binds the rank and so hides its other CPUs.
std::vector<int> all_cpus(const Communicator& world, machine::SiteOptions options) {
  options.threads_per_core = kMostThreadsPerCore;
  return machine::plan_launch(world, options).ranks.at(world.rank()).compute_cpus;
}

// Only a name that the user gave may displace HPL.dat.
std::string output_path(const TuneCommand& command) {
  if (command.output_file) return *command.output_file;
  return std::filesystem::exists(std::filesystem::symlink_status("HPL.dat")) ? "HPL-tuned.dat" : "HPL.dat";
}

double shortest_metered_seconds(const std::vector<RankInfo>& ranks) {
  const auto lacks_counter = [](const RankInfo& rank) {
    return rank.has_gpu() && rank.gpu.compute_capability < kFirstWithEnergyCounter;
  };
  return std::ranges::any_of(ranks, lacks_counter) ? machine::kShortestWithoutCounter
                                                   : kShortestMeteredSeconds;
}

void say(const std::string& text) { OutputFile::standard_output().write(text); }

std::string describe_start(const Provenance& provenance, const tuning::Plan& plan,
                           const tuning::Space& space) {
  const Problem& problem = plan.problem;
  std::string text = describe_nodes(provenance.ranks);
  for (const std::string& notice : provenance.notices) text += labelled_line("Notice", notice);
  text +=
      labelled_line("Plan", fmt::format("N = {}, NB = {}, {} x {}; a whole run is estimated at {:.1f} s",
                                        problem.n, problem.nb, problem.grid.p, problem.grid.q, plan.seconds));
  text += labelled_line("Searching", fmt::format("{}", fmt::join(space.searched(), ", ")));
  if (space.skipped().empty()) return text;
  return text + labelled_line("Skipped", fmt::format("{} (fixed, or of no effect here)",
                                                     fmt::join(space.skipped(), ", ")));
}

std::string describe_metering(const Power& power) {
  std::vector<std::string> parts;
  if (power.gpu_watts) parts.emplace_back("GPUs");
  if (power.cpu_watts) parts.emplace_back("CPUs");
  if (power.dram_watts) parts.emplace_back("DRAM");
  return labelled_line("Metered", fmt::format("{} and nothing else", fmt::join(parts, ", ")));
}

ExitCode tune(const Job& job, const TuneCommand& command, tuning::LiveStage& stage, Clock::time_point start) {
  Provenance provenance = describe_invocation(command.arguments);
  stage.session().describe(provenance);
  if (command.objective.needs_power() && !stage.session().meters_power()) {
    throw InputError(
        "no power is metered here, which --max-watts and --objective efficiency need: NVML for GPUs, or for "
        "CPUs the right to read /sys/class/powercap");
  }
  const tuning::Target target =
      command.budget_seconds >= kLeastBudgetToMeasure
          ? tuning::measure_target(job.world(), stage.session().site(), provenance)
          : tuning::target_of(provenance.ranks, provenance.limits, provenance.transport);
  const tuning::Plan plan = tuning::make_plan(target, command.wishes);
  tuning::Staffing staffing = stage.staffing();
  staffing.is_fixed = command.site.threads || command.site.threads_per_core > 1;
  const tuning::Space space(target, plan.problem, command.wishes, staffing, command.objective);
  tuning::SlicedTrials trials(target, space, stage, command.objective,
                              shortest_metered_seconds(provenance.ranks));
  tuning::Search search(trials, command.objective);

  std::optional<OutputFile> results;
  job.on_root([&] {
    results.emplace(create_results(command.json_file, "tune"));
    if (results->notice()) provenance.notices.push_back(*results->notice());
    results->write(tuning::opening_record(provenance, plan.problem));
    say(describe_start(provenance, plan, space) + labelled_line("Results", results->name()));
  });
  int count = 0;
  bool has_named_meters = !command.objective.needs_power();
  if (job.is_root()) {
    stage.on_solved = [&](const tuning::Setting& setting, const MeteredResult& metered) {
      results->write(tuning::trial_record(setting, metered));
      if (metered.telemetry && metered.telemetry->power.watts && !std::exchange(has_named_meters, true))
        say(describe_metering(metered.telemetry->power));
    };
    trials.on_trial = [&](const tuning::Choice& choice, int level, const tuning::Sample& sample) {
      const std::string power =
          command.objective.needs_power() ? fmt::format(" at {:.0f} W", sample.watts.value()) : "";
      say(added_line(fmt::format("Trial {}, {}: ~{:.1f} GFLOP/s{}, estimated at level {} of {}", ++count,
                                 space.describe(choice), sample.gflops, power, level, trials.top_level())));
    };
  }

  const auto outcome = [&] {
    return tuning::Outcome{
        command.objective, command.budget_seconds, Seconds(Clock::now() - start).count(),
        search.noise(),    search.untried(),       tuning::ranking_of(search, space, trials)};
  };
  const auto conclude = [&] {
    const tuning::Outcome found = outcome();
    results->write(tuning::tuning_record(found));
    say(tuning::outcome_table(found));
    if (found.has_choice()) say(tuning::save_dat(output_path(command), tuning::outcome_dat(found)));
  };
  ExitCode code = ExitCode::Success;
  try {
    job.interruptible([&] { search.run(); },
                      [&](std::string_view signal) {
                        say(added_line(fmt::format("Stopped by {}; this is the best so far", signal)));
                        conclude();
                        results->write(interrupted_record(signal, 0, 0, std::chrono::system_clock::now()));
                      });
    job.on_root(conclude);
    if (!outcome().has_choice()) code = ExitCode::CriterionMissed;
  } catch (const tuning::WrongAnswer& on_all_ranks) {
    if (job.is_root()) print_error(on_all_ranks.what());
    code = ExitCode::TestFailedOrSkipped;
  }
  job.on_root([&] {
    results->write(end_record(stage.tally(), std::chrono::system_clock::now()));
    results->close();
  });
  return code;
}

}  // namespace

void add_options(const Options& options, TuneCommand& command) {
  options.value("--budget", "TIME", "How long the search may take, as in 90s or 2h (10m)", [&](Text text) {
    command.budget_seconds = convert::duration(text);
    if (command.budget_seconds == 0) throw Unexpected("a time above 0");
  });
  options.value("--objective", "speed|efficiency", "The most GFLOP/s, or the most per metered watt",
                [&](Text text) {
                  if (text != "speed" && text != "efficiency") throw Unexpected("speed or efficiency");
                  command.objective.efficiency = text == "efficiency";
                });
  options.value("--max-watts", "WATTS", "The most that the metered parts of all nodes may draw together",
                [&](Text text) { command.objective.max_watts = convert::positive(text); });
  options.value("--output", "FILE", "For the best input; else HPL.dat, or HPL-tuned.dat if there is one",
                [&](Text text) { command.output_file = convert::file_name(text); });
  options.value("--json", "FILE", "The results file; else one with a new name",
                [&](Text text) { command.json_file = convert::file_name(text); });
  add_options(options, command.wishes);
  add_options(options, command.limits);
  add_options(options, command.cluster);
  add_options(options, command.site);
}

ExitCode execute(const Job& job, const TuneCommand& command) {
  const Clock::time_point start = Clock::now();
  job.on_root([&] {
    tuning::require_writable(output_path(command));
    if (command.json_file)
      require_different(*command.json_file, "--json", output_path(command), "the output");
  });
  std::vector<int> cpus = all_cpus(job.world(), command.site);
  const machine::Site site = machine::settle(job.world(), command.site);

  const SessionOptions options{.limits = command.limits,
                               .transport = command.cluster.transport,
                               .needs_rates = command.budget_seconds < kLeastBudgetToMeasure};
  const Seconds usable((1 - kReservedPart) * command.budget_seconds - kReservedSeconds);
  tuning::LiveStage stage(job.world(), site, std::move(cpus), options,
                          start + std::chrono::duration_cast<Clock::duration>(usable));
  ExitCode code = ExitCode::Success;
  job.guard([&] { code = tune(job, command, stage, start); });
  return code;
}

}  // namespace tandem
