// `predict`: the performance model from the command line. See docs/model.md.
#include <fmt/core.h>

#include <iostream>

#include "app/run_job.hpp"
#include "campaign/session.hpp"
#include "formats/input_error.hpp"
#include "formats/output_file.hpp"
#include "formats/quantities.hpp"
#include "formats/sweep.hpp"
#include "grid/narrow.hpp"
#include "model/measurement.hpp"
#include "model/prediction.hpp"
#include "model/units.hpp"

namespace tandem::model {
namespace {

struct Question {
  std::vector<Index> orders;
  std::optional<Index> nb;
  int p = 1;
  std::optional<int> q;
  Algorithm algorithm;
  std::optional<double> cpu_share;
  std::optional<Index> gpu_bytes;
  machine::SiteOptions site;
  ClusterOptions cluster;

  std::optional<std::string> save_file;
  std::optional<std::string> machine_file;
  LinkOptions link;
  bool direct = false;
  bool always_exchanges = false;

  [[nodiscard]] Grid grid(int ranks) const { return {p, q.value_or(std::max(1, ranks / p))}; }
};

void add_problem_options(const Options& options, Question& question) {
  const auto size = [](Text text) { return convert::integer(text, 1, kMaxOrder); };
  const auto side = [](Text text) { return narrow(convert::integer(text, 1, kMaxGridSide)); };
  Algorithm& algorithm = question.algorithm;

  const Options group = options.under("Problem");
  group.list("-N", "Orders of the matrix", [&, size](Text text) { question.orders.push_back(size(text)); });
  group.value("-P", "COUNT", "Process rows (1)", [&, side](Text text) { question.p = side(text); });
  group.value("-Q", "COUNT", "Process columns (the ranks, divided by P)",
              [&, side](Text text) { question.q = side(text); });
  group.value("--nb", "SIZE", "Block size (the solver's default)",
              [&, size](Text text) { question.nb = size(text); });
  group.value("--bcast", "CODE", "BCAST of HPL.dat (1)", [&](Text text) {
    algorithm.broadcast =
        static_cast<Broadcast>(convert::integer(text, 0, static_cast<Index>(Broadcast::Native)));
  });
  group.value("--depth", "COUNT", "DEPTH of HPL.dat (1)",
              [&](Text text) { algorithm.lookahead = convert::integer(text, 0, kMaxOrder); });
  group.value("--update-depth", "SIZE", "Columns per step (the solver's choice)",
              [&, size](Text text) { algorithm.update_depth = size(text); });
  group.value("--cpu-share", "auto|FRACTION", "The cores' part of the update beside a GPU",
              [&](Text text) { question.cpu_share = convert::share(text); });
  group.value("--gpu-memory", "SIZE", "Per rank, such as 16G (all that is free)",
              [&](Text text) { question.gpu_bytes = convert::size(text); });
  group.flag("--always-exchange", "One process row runs the code for several", question.always_exchanges);
}

void add_machine_options(const Options& options, Question& question) {
  const Options group = options.under("Machine");
  group.value("--machine", "FILE", "Read the figures, and measure nothing",
              [&](Text text) { question.machine_file = convert::file_name(text); });
  group.value("--save", "FILE", "Write the measured figures",
              [&](Text text) { question.save_file = convert::file_name(text); });
  add_options(group, question.link);
  group.flag("--direct", "Messages go from GPU to GPU, not through the host", question.direct);
  add_options(options, question.cluster);
  add_options(options, question.site);
  for (const char* of_measuring : {"--save", "--transport", "--device", "--threads"})
    options.excludes(of_measuring, "--machine");
}

void require_network(const Question& question, int ranks, bool is_measured) {
  const Grid grid = question.grid(ranks);
  if ((grid.p > 1 || grid.q > 1) && !is_measured && !(question.link.gb_per_s && question.link.latency_us))
    throw InputError("one rank measures no network: give --link-gbs and --link-latency-us");
}

void save_figures(const Figures& figures, const std::string& path) {
  OutputFile file = OutputFile::create(path);
  if (file.notice()) OutputFile::standard_error().write(*file.notice() + '\n');
  file.write(to_json_text(figures));
  file.close();
}

void print_predictions(const Question& question, Figures figures, int ranks) {
  Network& network = figures.network;
  require_network(question, ranks, network.gb_per_s > 0);
  network = {question.link.latency_us.value_or(network.latency_us),
             question.link.gb_per_s.value_or(network.gb_per_s), question.direct || network.direct};
  figures.always_exchanges = question.always_exchanges;
  const Grid grid = question.grid(ranks);
  Sharing sharing{.cpu_share = question.cpu_share};
  if (figures.on_gpu) {
    sharing.budget.gpu = question.gpu_bytes.value_or(figures.gpu_bytes);
  } else if (question.cpu_share || question.gpu_bytes || question.direct ||
             question.cluster.transport != Transport::Auto) {
    OutputFile::standard_error().write(
        "predict: --cpu-share, --gpu-memory, --transport and --direct have no effect without a GPU\n");
  }

  for (const Index n : question.orders) {
    const Problem problem{n, question.nb.value_or(default_block_size(n, grid, figures.on_gpu)), grid,
                          question.algorithm};
    const Memory needed = memory_needed(problem, 0, figures.on_gpu, sharing);
    if (needed.gpu > sharing.budget.gpu)
      throw InputError(fmt::format("N = {} needs {} on each GPU", n, show_bytes(needed.gpu)));
    const Prediction time = predict(problem, sharing, figures);
    OutputFile::standard_error().write(
        fmt::format("N {} NB {} grid {}x{}: {:.4g} s = update {:.4g} + panel {:.4g} + communication {:.4g} + "
                    "streaming {:.4g} "
                    "+ back-solve {:.4g}; at least {} of host memory per rank\n",
                    n, problem.nb, grid.p, grid.q, time.seconds(), time.update, time.panel,
                    time.communication, time.streaming, time.back_solve, show_bytes(needed.host)));
    OutputFile::standard_output().write(fmt::format("{:.6g}\n", credited_flops(n) / time.seconds() / kGiga));
  }
}

Figures measure_machine(const Communicator& world, const Question& question) {
  require_network(question, world.size(), world.size() > 1);
  const machine::Site site = machine::settle(world, question.site);
  const TransportChoice transport =
      open_solver(world, site, {.transport = question.cluster.transport}).transport();
  Figures figures = measure(world, site, SolverParts::standard(world.handle(), site.resources));
  figures.network.use_transport(transport);
  return figures;
}

void answer(const Job& job, const Question& question) {
  if (question.orders.empty() && !question.save_file) throw InputError("give -N, or --save");
  if (question.save_file) job.on_root([&] { require_creatable(*question.save_file); });
  Figures figures = question.machine_file ? Figures{} : measure_machine(job.world(), question);
  job.on_root([&] {
    if (question.machine_file) figures = read_figures(*question.machine_file);
    if (question.save_file) save_figures(figures, *question.save_file);
    print_predictions(question, figures, job.world().size());
  });
}

Assignment read_assignment(const std::vector<std::string>& arguments) {
  const Program program{.name = "predict",
                        .description = "Prints the GFLOP/s that the performance model expects for each N."};
  Question question;
  const auto help = parse_options(program, arguments, [&](const Options& options) {
    add_problem_options(options, question);
    add_machine_options(options, question);
  });
  const auto execute = [question, help](const Job& job) {
    help ? job.on_root([&] { OutputFile::standard_output().write(*help); }) : answer(job, question);
    return ExitCode::Success;
  };
  return {question.cluster.stall_seconds, execute};
}

void report_error(std::string_view message) { std::cerr << "predict: " << message << '\n'; }

}  // namespace
}  // namespace tandem::model

int main(int argc, char** argv) {
  return tandem::run_job(argc, argv, tandem::model::read_assignment, tandem::model::report_error);
}
