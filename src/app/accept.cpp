#include "app/accept.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "acceptance/network.hpp"
#include "acceptance/stages.hpp"
#include "app/invocation.hpp"
#include "app/problem_options.hpp"
#include "app/shared_input.hpp"
#include "app/with_session.hpp"
#include "formats/input_error.hpp"
#include "formats/netlib_text.hpp"
#include "machine/agreement.hpp"
#include "machine/text.hpp"

namespace tandem {
namespace {

using namespace acceptance;

/// Every rank goes through the same steps, those that are left out too. Only the scribe has `scribe_`.
class Acceptance {
 public:
  /// Refuses bad input before the machine is touched.
  Acceptance(const Job& job, const AcceptCommand& command)
      : job_(job),
        command_(command),
        config_(share_input(job, [&] { return command.config_file; })),
        settings_(settings_of(command, config_)),
        provenance_(describe_invocation(command.arguments)),
        wanted_{.overrides = command.overrides,
                .seconds = settings_.time_for_a_solve(),
                .launched = job.world().size()} {
    reconcile(command.overrides, false);
    read_input();
    require_acceptable(wanted_);
  }

  ExitCode run() {
    const Communicator& world = job_.world();
    const Crew crew = muster(world, command_.site);
    fail_together(world, [&] {
      if (crew.site) plan(crew);
    });
    // There is then no run across nodes to make, and nothing to record.
    if (settings_.across_nodes && !crew.is_empty &&
        world.reduce(std::ssize(agenda_.stages), Reduction::Max) == 0) {
      job_.on_root(
          [] { OutputFile::standard_output().write(added_line("No stage across nodes was chosen.")); });
      return ExitCode::Success;
    }
    fail_together(world, [&] {
      if (world.rank() == crew.scribe) open_records(crew);
    });

    std::array quiet{crew.site ? longest_silence(problems_, provenance_.ranks[crew.ranks.rank()]) : 0};
    world.reduce(quiet, Reduction::Max);
    Index passes = 0;
    job_.interruptible([&] { passes = work(crew, quiet.front()); },
                       [&](std::string_view signal) { scribe_.value().interrupt(signal); }, crew.scribe);
    return passes != 0 ? ExitCode::Success : ExitCode::CriterionMissed;
  }

 private:
  void read_input() {
    provenance_.input = share_input(job_, [&] { return command_.input_file; });
    if (!provenance_.input) {
      if (std::error_code unreadable; std::filesystem::exists("HPL.dat", unreadable))
        provenance_.notices.emplace_back("HPL.dat is not read: accept takes an input only if it is named.");
      return;
    }
    const HplDat input = parse_hpl_dat(provenance_.input->text, provenance_.input->path);
    wanted_.file = input.sweep;
    provenance_.notices = input.notices;
    if (input.destination != Destination::StandardOutput)
      provenance_.notices.emplace_back("The log goes to standard output, whatever the input says.");
  }

  [[nodiscard]] SessionOptions session_options() const {
    return {.limits = command_.limits, .transport = command_.cluster.transport};
  }

  void plan(const Crew& crew) {
    SessionOptions options = session_options();
    options.needs_rates = wanted_.needs_rates() || crew.site.value().gpu;
    with_session(job_, crew.ranks, *crew.site, options,
                 [&](Session& session) { session.describe(provenance_); });

    agenda_ = agenda_of(settings_, crew.site->gpu.has_value(),
                        std::ranges::max(number_nodes(provenance_.ranks)) + 1);
    problems_ = choose_problems(wanted_, provenance_, crew.ranks.rank());
    for (const auto* more : {&problems_.notices, &agenda_.notices})
      provenance_.notices.insert(provenance_.notices.end(), more->begin(), more->end());
  }

  void open_records(const Crew& crew) {
    Opening opening{.criteria = settings_.criteria,
                    .stages = agenda_.stages,
                    .soak_seconds = settings_.soak_seconds,
                    .burn_in_seconds = settings_.burn_in_seconds,
                    .one_of = settings_.one_of,
                    .deferred = agenda_.deferred,
                    .members = crew.members};
    if (config_) opening.configs = {*config_};
    if (!settings_.one_of.empty()) {
      opening.listed_as = listed_name(
          settings_.one_of,
          {machine::value_of(machine::current_environment(), "SLURMD_NODENAME"), machine::host_name()});
    }
    if (crew.is_empty) {
      // One node of many is a culprit, and goes on record. If it is all of them, the launch is at fault.
      const Member& first = crew.members.front();
      if (settings_.one_of.empty())
        throw InputError(fmt::format("no node can take part; {}, {}", first.host, first.left_out));
      provenance_.ranks = {{.host = first.host, .cpu_model = first.cpu}};
    }
    OutputFile results = create_results_file();
    if (results.notice()) provenance_.notices.push_back(*results.notice());
    scribe_.emplace(std::move(results), provenance_,
                    crew.is_empty ? std::nullopt : std::optional(problems_.system_sweep()), opening);
  }

  [[nodiscard]] OutputFile create_results_file() const {
    const std::optional<std::string>& json = command_.json_file;
    if (json && config_) require_different(*json, "--json", config_->path, "--config");
    if (json && provenance_.input) require_different(*json, "--json", provenance_.input->path, "the input");
    try {
      return create_results(json, "accept");
    } catch (const std::system_error& failure) {
      throw InputError(fmt::format("on {}: {}", machine::host_name(), failure.what()));
    }
  }

  // Returns 1 on all ranks if the machine passes.
  Index work(const Crew& crew, double quiet_seconds) {
    const auto in_session = [&](const Communicator& ranks, const SessionOptions& options,
                                const auto& action) {
      with_session(job_, ranks, crew.site.value(), options, action);
    };
    try {
      if (crew.site) {
        run_stages({crew, settings_, provenance_, problems_, session_options(), in_session, quiet_seconds,
                    scribe_ ? &*scribe_ : nullptr},
                   agenda_.stages);
      } else {
        job_.world().enter_phase("the stages", std::max(quiet_seconds, kSecondsToOpenGpus));
      }
    } catch (const InputError& on_one_part) {
      throw std::runtime_error(
          on_one_part.what());  // the other parts know nothing of it, so the job is aborted
    }
    return job_.world().reduce(scribe_ && scribe_->finish() ? 1 : 0, Reduction::Max);
  }

  const Job& job_;
  const AcceptCommand& command_;
  std::optional<InputFile> config_;
  Settings settings_;
  Provenance provenance_;
  Wanted wanted_;
  Agenda agenda_;
  Problems problems_;
  std::optional<Scribe> scribe_;
};

}  // namespace

ExitCode execute(const Job& job, const AcceptCommand& command) { return Acceptance(job, command).run(); }

}  // namespace tandem
