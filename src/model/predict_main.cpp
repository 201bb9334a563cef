// `predict`: the performance model from the command line. See docs/model.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "app/job.hpp"
#include "formats/input_error.hpp"
#include "formats/output_file.hpp"
#include "formats/quantities.hpp"
#include "model/measurement.hpp"
#include "model/prediction.hpp"
#include "model/units.hpp"

namespace tandem::model {
namespace {

struct Options {
  std::vector<Index> orders;
  std::optional<Index> nb;
  int p = 1;
  std::optional<int> q;
  Algorithm algorithm;
  std::optional<double> cpu_share;
  std::string gpu_memory;
  machine::SiteOptions site;
  std::string transport = "auto";

  std::string save_file;
  std::string machine_file;
  std::optional<double> link_gbs;
  std::optional<double> link_latency_us;
  bool direct = false;
  bool always_exchanges = false;
};

// Unlike CLI::Range, it refuses NaN.
CLI::Validator real_within(double least, double most) {
  const std::string range = fmt::format("from {} to {}", least, most);
  return {[=](const std::string& text) {
            const std::optional<double> value = parse_real(text);
            return value && *value >= least && *value <= most ? "" : text + " is not a number " + range;
          },
          range};
}

void describe(CLI::App& app, Options& options) {
  constexpr int kLongestLine = 1 << 14;
  const std::map<std::string, machine::Device> devices{
      {"auto", machine::Device::Auto}, {"cpu", machine::Device::Cpu}, {"gpu", machine::Device::Gpu}};
  const CLI::Range size(Index{1}, kMaxOrder);
  const CLI::Range count(1, kLongestLine);
  Algorithm& algorithm = options.algorithm;

  app.add_option("-N", options.orders, "Orders of the matrix")->delimiter(',')->check(size);
  app.add_option("-P", options.p, "Process rows (1)")->check(count);
  app.add_option("-Q", options.q, "Process columns (the ranks, divided by P)")->check(count);
  app.add_option("--nb", options.nb, "Block size (the solver's default)")->check(size);
  app.add_option("--bcast", algorithm.broadcast, "BCAST of HPL.dat (1)")->check(CLI::Range(0, 6));
  app.add_option("--depth", algorithm.lookahead, "DEPTH of HPL.dat (1)")->check(CLI::Range(0, kLongestLine));
  app.add_option("--update-depth", algorithm.update_depth, "Columns per step (the solver's choice)")
      ->check(size);
  app.add_option("--cpu-share", options.cpu_share, "The cores' part of the update (balanced)")
      ->check(real_within(0, 1));
  app.add_option("--gpu-memory", options.gpu_memory, "Per rank, such as 16G (all that is free)")
      ->check([](const std::string& text) { return parse_bytes(text) ? "" : text + " is not a size"; });
  CLI::Option* file =
      app.add_option("--machine", options.machine_file, "Read the figures, and measure nothing")
          ->check(CLI::ExistingFile);
  app.add_option("--save", options.save_file, "Write the measured figures")->excludes(file);
  app.add_option_function<std::string>(
         "--device", [&options, devices](const std::string& name) { options.site.device = devices.at(name); },
         "What to measure (auto)")
      ->check(CLI::IsMember(devices))
      ->excludes(file);
  app.add_option("--threads", options.site.threads, "Compute threads per rank")->check(count)->excludes(file);
  app.add_option("--transport", options.transport, "Between GPUs, as in xhpl (auto)")
      ->check(CLI::IsMember(std::vector<std::string>(kTransportNames.begin(), kTransportNames.end())))
      ->excludes(file);
  app.add_option("--link-gbs", options.link_gbs, "The network's GB/s per rank, each way")
      ->check(real_within(1e-6, 1e9));
  app.add_option("--link-latency-us", options.link_latency_us, "The network's latency")
      ->check(real_within(0, 1e9));
  app.add_flag("--direct", options.direct, "Messages go from GPU to GPU, not through the host");
  app.add_flag("--always-exchange", options.always_exchanges, "One process row runs the code for several");
}

void save_figures(const Figures& figures, const std::string& path) {
  OutputFile file = OutputFile::create(path);
  if (file.notice()) OutputFile::standard_error().write(*file.notice() + '\n');
  file.write(to_json_text(figures));
  file.close();
}

void print_predictions(const Options& options, Figures figures, int ranks) {
  Network& network = figures.network;
  const bool knows_network = network.gb_per_s > 0 || (options.link_gbs && options.link_latency_us);
  network = {options.link_latency_us.value_or(network.latency_us),
             options.link_gbs.value_or(network.gb_per_s), options.direct || network.direct};
  figures.always_exchanges = options.always_exchanges;
  const Grid grid{options.p, options.q.value_or(std::max(1, ranks / options.p))};
  if ((grid.p > 1 || grid.q > 1) && !knows_network)
    throw InputError("one rank measures no network: give --link-gbs and --link-latency-us");
  Sharing sharing{.cpu_share = options.cpu_share};
  if (figures.on_gpu) sharing.budget.gpu = parse_bytes(options.gpu_memory).value_or(figures.gpu_bytes);

  for (const Index n : options.orders) {
    const Problem problem{n, options.nb.value_or(default_block_size(n, grid, figures.on_gpu)), grid,
                          options.algorithm};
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

Figures measure_machine(const Communicator& world, const Options& options) {
  machine::Site site = machine::settle(world, options.site);
  site.resources.transport = transport_named(options.transport).value();
  const TransportChoice transport = Solver(world.handle(), site.resources).transport();
  Figures figures = measure(world, site, SolverParts::standard(world.handle(), site.resources));
  figures.network.use_transport(transport);
  return figures;
}

void execute(const Job& job, const Options& options) {
  const bool measures = options.machine_file.empty();
  if (options.orders.empty() && options.save_file.empty()) throw InputError("give -N, or --save");
  Figures figures = measures ? measure_machine(job.world(), options) : Figures{};
  job.on_root([&] {
    if (!measures) figures = read_figures(options.machine_file);
    if (!options.save_file.empty()) save_figures(figures, options.save_file);
    print_predictions(options, figures, job.world().size());
  });
}

int run(int argc, char** argv) {
  const Job job;
  CLI::App app("Prints the GFLOP/s that the performance model expects for each N.", "predict");
  Options options;
  describe(app, options);
  int status = 0;
  try {
    app.parse(argc, argv);
    job.guard([&] { execute(job, options); });
  } catch (const CLI::ParseError& failure) {
    status = failure.get_exit_code() == 0 ? 0 : 1;
    if (job.is_root()) app.exit(failure);
  } catch (const std::exception& shared_by_all_ranks) {
    status = 1;
    if (job.is_root()) std::cerr << "predict: " << shared_by_all_ranks.what() << '\n';
  }
  job.world().barrier();  // the launcher must not kill rank 0 before it has spoken
  return status;
}

}  // namespace
}  // namespace tandem::model

int main(int argc, char** argv) {
  try {
    int provided = 0;
    tandem::check_mpi(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    const int status = tandem::model::run(argc, argv);
    tandem::check_mpi(MPI_Finalize(), "MPI_Finalize");
    return status;
  } catch (const std::exception& failure) {
    std::cerr << "predict: " << failure.what() << '\n';
    return 1;
  }
}
