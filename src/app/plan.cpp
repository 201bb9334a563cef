#include "app/plan.hpp"

#include <fmt/core.h>

#include "app/problem_options.hpp"
#include "app/with_session.hpp"
#include "campaign/header.hpp"
#include "formats/input_error.hpp"
#include "formats/names.hpp"
#include "formats/quantities.hpp"
#include "model/nominal.hpp"
#include "tuning/dat_output.hpp"
#include "tuning/modernise.hpp"
#include "tuning/parameters.hpp"

namespace tandem {
namespace {

using tuning::Target;

// Far above any machine. The model's time grows with N, and so with the memory.
constexpr Index kMostRanks = 1'000'000;
constexpr Index kMostBytes = Index{1} << 55;

// They stand in where no rate is given, to choose NB and the grid. No time is stated from them.
constexpr Rates kTypicalRates{.gpu = 20'000, .cpu = 1000};

struct Subject {
  Target target;
  bool knows_rates = true;
  std::string figures;  ///< where they come from
  std::vector<std::string> notices;
};

double rate(Text text) { return convert::real(text, 1e-3, 1e9); }

void add_options(const Options& options, MachineOptions& machine) {
  const Options group = options.under("Another machine (the two sizes alone cap this one's memory)");
  group.value("--nodes", "COUNT", "Its nodes (1)", [&](Text text) { machine.nodes = convert::count(text); });
  group.value("--gpus-per-node", "COUNT", "Each has a rank; 0 for none",
              [&](Text text) { machine.gpus_per_node = text == "0" ? 0 : convert::count(text); });
  group.value("--ranks-per-node", "COUNT", "On nodes without GPUs (1)",
              [&](Text text) { machine.ranks_per_node = convert::count(text); });
  group.value("--gpu-memory", "SIZE", "Of one GPU, as in 80G",
              [&](Text text) { machine.gpu_bytes = convert::size(text); });
  group.value("--host-memory", "SIZE", "Of one node",
              [&](Text text) { machine.host_bytes = convert::size(text); });
  group.value("--gpu-gflops", "RATE", "Of DGEMM on one GPU",
              [&](Text text) { machine.gpu_gflops = rate(text); });
  group.value("--cpu-gflops", "RATE", "Of DGEMM on all cores of one node",
              [&](Text text) { machine.cpu_gflops = rate(text); });
  add_options(group, machine.link);
  group.value("--machine", "FILE", "One rank's figures, from predict --save, in place of the DGEMM rates",
              [&](Text text) { machine.figures_file = convert::file_name(text); });
  options.excludes("--machine", "--gpu-gflops");
  options.excludes("--machine", "--cpu-gflops");
}

void require(bool holds, const std::string& message) {
  if (!holds) throw InputError(message);
}

Subject described_machine(const PlanCommand& command) {
  const MachineOptions& given = command.machine;
  std::optional<model::Figures> figures;
  if (given.figures_file) figures = model::read_figures(*given.figures_file);
  const bool speaks_of_gpus = given.gpu_bytes || given.gpu_gflops || (figures && figures->on_gpu) ||
                              command.site.device == machine::Device::Gpu;
  const bool on_gpu = given.gpus_per_node.value_or(0) > 0;
  require(on_gpu || !speaks_of_gpus, "to describe a machine with GPUs, give --gpus-per-node");
  require(!on_gpu || command.site.device != machine::Device::Cpu, "--device cpu contradicts --gpus-per-node");
  require(!figures || figures->on_gpu == on_gpu, "the figures of --machine are of a rank without a GPU");
  require(!on_gpu || !given.ranks_per_node, "a node with GPUs has one rank for each; drop --ranks-per-node");
  require(!on_gpu || given.gpu_bytes || figures, "a described machine with GPUs needs --gpu-memory");
  require(given.host_bytes || (on_gpu && !command.wishes.goal.in_host_memory),
          "this described machine needs --host-memory");

  tuning::Description description{
      .nodes = given.nodes.value_or(1),
      .ranks_per_node = on_gpu ? given.gpus_per_node.value() : given.ranks_per_node.value_or(1),
      .host_bytes = given.host_bytes,
      .gpu_bytes = given.gpu_bytes.value_or(figures ? figures->gpu_bytes : 0),
      .link_gb_per_s = given.link.gb_per_s,
      .link_latency_us = given.link.latency_us};
  const Index ranks = Index{description.nodes} * description.ranks_per_node;
  require(ranks <= kMostRanks && given.host_bytes.value_or(0) <= kMostBytes / description.nodes &&
              description.gpu_bytes <= kMostBytes / ranks,
          fmt::format("a machine has at most {} ranks, and {} of each memory", kMostRanks,
                      show_bytes(kMostBytes)));

  const bool knows_rates = figures || (on_gpu ? given.gpu_gflops : given.cpu_gflops);
  require(knows_rates || !command.wishes.goal.seconds,
          fmt::format("--time needs the machine's speed; give {}", on_gpu ? "--gpu-gflops" : "--cpu-gflops"));
  require(!given.gpu_gflops || given.cpu_gflops || command.cpu_share.value_or(0) == 0,
          "--cpu-share needs the cores' speed; give --cpu-gflops");
  const Rates rates{
      .gpu = on_gpu ? given.gpu_gflops.value_or(kTypicalRates.gpu) : 0,
      .cpu = given.cpu_gflops.value_or(on_gpu ? 0 : kTypicalRates.cpu) / description.ranks_per_node};
  description.figures = figures ? *figures : model::nominal_figures(rates);
  Subject subject{tuning::target_of(description), knows_rates,
                  figures ? "from saved figures" : "from the given rates"};
  subject.target.is_measured = figures.has_value();
  subject.target.cpu_share = command.cpu_share;
  return subject;
}

Subject this_machine(const Job& job, const PlanCommand& command) {
  const machine::Site site = machine::settle(job.world(), command.site);
  const MachineOptions& caps = command.machine;
  require(site.gpu || !caps.gpu_bytes,
          "--gpu-memory needs a GPU; to describe a machine that has some, give --gpus-per-node");
  Provenance provenance;
  with_session(job, job.world(), site,
               {.limits = {.cpu_share = 0}, .transport = command.cluster.transport, .meters = false},
               [&](Session& session) { session.describe(provenance); });
  provenance.limits.cpu_share = command.cpu_share;
  for (RankInfo& rank : provenance.ranks) {
    rank.node_bytes_available = std::min(rank.node_bytes_available, caps.host_bytes.value_or(kUnlimited));
    rank.gpu_bytes_available = std::min(rank.gpu_bytes_available, caps.gpu_bytes.value_or(kUnlimited));
  }
  return {tuning::measure_target(job.world(), site, provenance), true, "from measurements on this machine",
          provenance.notices};
}

std::string describe_machine(const Target& target) {
  const int nodes = target.ranks / target.ranks_per_node;
  return show_count(target.ranks, target.on_gpu() ? "GPU rank" : "CPU rank") +
         (nodes > 1 && target.ranks_per_node > 1 ? fmt::format(", {} to a node", target.ranks_per_node) : "");
}

std::string describe_expectation(const Subject& subject, const tuning::Plan& plan) {
  if (!subject.knows_rates) return "no rate or time, since the machine's DGEMM rate was not given";
  return fmt::format("{:.1f} GFLOP/s in {:.1f} s, estimated {}", plan.gflops(), plan.seconds,
                     subject.figures);
}

std::string describe_plan(const Subject& subject, const tuning::Plan& plan, const std::string& why_order) {
  const Target& target = subject.target;
  const Grid& grid = plan.problem.grid;
  std::string text = labelled_line("Machine", describe_machine(target));
  text += labelled_line("N", fmt::format("{}, {}", plan.problem.n, why_order));
  text += labelled_line("NB", std::to_string(plan.problem.nb));
  const Index idle = target.ranks - grid_size(grid);
  text += labelled_line("Grid",
                        fmt::format("{} x {}, {}{}", grid.p, grid.q, name_of(grid.mapping),
                                    idle > 0 ? fmt::format("; {} left out", show_count(idle, "rank")) : ""));
  text += labelled_line("Expected", describe_expectation(subject, plan));
  const std::string on_gpu =
      fmt::format("{} of {} on the GPU and ", show_bytes(plan.memory.gpu), show_bytes(target.memory.gpu));
  return text +
         labelled_line("Memory",
                       fmt::format("{}{} of {} on the host, for each rank", target.on_gpu() ? on_gpu : "",
                                   show_bytes(plan.memory.host), show_bytes(target.memory.host)));
}

void write_plan(const PlanCommand& command, const Subject& subject, const std::optional<HplDat>& old) {
  tuning::Wishes wishes = command.wishes;
  Goal& goal = wishes.goal;
  const bool keeps_orders = old && !wishes.n && !goal.seconds && !goal.memory;
  if (!subject.knows_rates) goal.memory = goal.memory_part();

  tuning::Modernised made;
  if (old) {
    made = tuning::modernise(*old, subject.target, wishes, keeps_orders);
  } else {
    made.plan = tuning::make_plan(subject.target, wishes);
    made.file.sweep = tuning::sweep_of(made.plan.problem);
  }
  const tuning::Plan& plan = made.plan;
  std::string account = describe_plan(subject, plan,
                                      keeps_orders && plan.bound == tuning::Bound::Given
                                          ? "from the old file; --time or --memory would size it anew"
                                          : tuning::explain_order(plan, subject.target, goal));
  for (const std::string& change : made.changes) account += labelled_line("Changed", change);
  if (old && made.changes.empty()) account += labelled_line("Changed", "nothing but the titles and comments");
  for (const std::string& notice : subject.notices) account += labelled_line("Notice", notice);

  const std::string text =
      format_hpl_dat(made.file, "Planned by Tandem HPL for " + describe_machine(subject.target),
                     "Not run. Expected: " + describe_expectation(subject, plan));
  if (command.output_file) {
    OutputFile::standard_output().write(account + tuning::save_dat(*command.output_file, text));
  } else {
    OutputFile::standard_output().write(text);
    OutputFile::standard_error().write(account);
  }
}

}  // namespace

void add_options(const Options& options, PlanCommand& command) {
  options.value("--output", "FILE", "In place of standard output. An earlier FILE is kept as FILE.1",
                [&](Text text) { command.output_file = convert::file_name(text); });
  options.value("--from", "FILE", "Modernise this HPL.dat, and explain each change",
                [&](Text text) { command.old_file = convert::file_name(text); });
  options.value("--cpu-share", "FRACTION", "Plan for a run with this fixed share beside a GPU",
                [&](Text text) {
                  command.cpu_share = parse_real(text).value_or(-1);
                  if (command.cpu_share < 0 || command.cpu_share > 1)
                    throw Unexpected("a fraction from 0 to 1");
                });
  add_options(options, command.wishes);
  add_options(options, command.machine);
  add_options(options, command.cluster);
  add_options(options, command.site);
}

ExitCode execute(const Job& job, const PlanCommand& command) {
  // Bad files are reported before the wait, and not after it.
  std::optional<HplDat> old;
  job.on_root([&] {
    if (command.old_file) old = parse_hpl_dat(load_input(*command.old_file), *command.old_file);
    if (command.output_file) tuning::require_writable(*command.output_file);
  });
  std::optional<Subject> measured;
  if (!command.machine.describes_another()) measured = this_machine(job, command);
  job.on_root([&] { write_plan(command, measured ? *measured : described_machine(command), old); });
  return ExitCode::Success;
}

}  // namespace tandem
