#include "model/measurement.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "formats/quantities.hpp"
#include "machine/ping_pong.hpp"
#include "machine/workloads.hpp"
#include "model/largest_where.hpp"
#include "model/prediction.hpp"
#include "model/samples.hpp"
#include "model/units.hpp"
#include "solver/rates.hpp"

namespace tandem::model {
namespace {

// In seconds. A processor runs above its power limit at first, so the rates that matter most are held
// longest.
constexpr double kWarmUp = 1;
constexpr double kSustained = 1;
constexpr double kHeld = 0.2;
constexpr double kBrief = 0.015;
constexpr double kLongestUpdate = 0.025;
constexpr double kSmallSolve = 0.12;
constexpr double kLongestSmallSolve = 0.5;  ///< with the time of its messages

// Friction comes from near neighbours, and larger groups would need larger solves to have work.
constexpr int kRanksPerSmallSolve = 4;

constexpr Index kEdgeUnit = 512;
constexpr Index kLeastEdge = 2 * kEdgeUnit;

std::vector<double> doublings(Index first, Index last, Index factor = 2) {
  std::vector<double> points;
  for (Index point = first; point <= last; point *= factor) points.push_back(real(point));
  return points;
}

class Measurement {
 public:
  Measurement(const Communicator& world, const machine::Site& site, const SolverParts& parts)
      : world_(world),
        site_(site),
        parts_(parts),
        pool_(site.resources),
        scheduler_(parts_.make_scheduler(pool_)),
        engine_(parts_.make_engine(*scheduler_, pool_)),
        gpu_bytes_(agreed_gpu_bytes()),
        edge_(agreed_edge()),
        samples_(*scheduler_, pool_, *engine_, parts_.tuning, edge_),
        stopwatch_(*scheduler_, *engine_) {}

  Figures run() {
    const Tuning& tuning = parts_.tuning;
    const std::vector<double> widths = doublings(tuning.narrowest_step, tuning.widest_step);
    const Index tallest = Samples::kTallestPanel * edge_;
    Figures figures{
        .description = fmt::format("measured on {}, each with {} and {} of {}",
                                   show_count(world_.size(), "rank"), site_.gpu ? site_.gpu->name : "no GPU",
                                   show_count(pool_.threads(), "thread"), site_.cpu_model),
        .on_gpu = site_.gpu.has_value()};
    figures.update_gflops = update_rates();
    figures.panel = urgent_work(widths, doublings(tallest / 64, tallest, 4), &Samples::panel);
    figures.prepare = urgent_work(widths, doublings(edge_ / 128, edge_ / 2, 4), &Samples::prepare);
    figures.memory_gb_per_s =
        2 * gigabytes(real(samples_.copied_in_memory())) / time(samples_.copy_in_memory());
    figures.back_solve_us_per_row =
        time(samples_.solve_upper(tuning.back_solve_block)) / real(tuning.back_solve_block) / kMicro;
    if (figures.on_gpu) {
      figures.shared_panel = urgent_work({widths.front(), widths.back()}, doublings(edge_ / 4, 2 * edge_, 8),
                                         &Samples::shared_panel);
      figures.host_link = host_link();
      figures.cores_gflops = cores_rate();
      figures.gpu_bytes = gpu_bytes_;
    }
    return figures;
  }

 private:
  [[nodiscard]] Index agreed_gpu_bytes() const {
    world_.barrier();  // every rank that shares the GPU has opened it
    return world_.reduce(engine_->free_device_bytes() / std::max(1, site_.ranks_on_gpu), Reduction::Min);
  }

  // Of the largest update: one that is brief on the slowest rank, and fits in memory.
  [[nodiscard]] Index agreed_edge() const {
    const Tuning& tuning = parts_.tuning;
    const double gflops = measure_dgemm(*engine_, *engine_->make_queue(Priority::Bulk), tuning.probe_edge,
                                        tuning.widest_step, tuning.probe_seconds);
    const double area = kLongestUpdate * gflops * kGiga / update_flops(1, 1, tuning.widest_step);
    Index edge =
        std::clamp(round_up(std::llround(std::sqrt(area)), kEdgeUnit), kLeastEdge, tuning.widest_chunk);
    const Index bytes = site_.gpu ? gpu_bytes_ : site_.node_memory_bytes / site_.ranks_on_node;
    while (edge > kLeastEdge && Samples::elements(tuning, edge) * Index{sizeof(double)} > bytes / 2)
      edge -= kEdgeUnit;
    return world_.reduce(edge, Reduction::Min);
  }

  double time(const Work& work, double duration = kBrief) const {
    world_.barrier();
    return stopwatch_.alone(work, duration);
  }

  // From the largest down, which is what keeps the processor at its power limit.
  [[nodiscard]] Table update_rates() const {
    const Tuning& tuning = parts_.tuning;
    Table table{doublings(tuning.narrowest_step / 4, tuning.widest_step), doublings(edge_ / 32, edge_), {}};
    table.values.assign(table.widths.size(), std::vector<double>(table.extents.size()));
    time(samples_.update(tuning.widest_step, edge_), kWarmUp);
    for (Index j = std::ssize(table.extents) - 1; j >= 0; --j) {
      for (Index i = std::ssize(table.widths) - 1; i >= 0; --i) {
        const Index depth = std::llround(table.widths[i]);
        const Index edge = std::llround(table.extents[j]);
        const double duration = edge < edge_ ? kBrief : depth < tuning.widest_step ? kHeld : kSustained;
        table.values[i][j] =
            update_flops(edge, edge, depth) / kGiga / time(samples_.update(depth, edge), duration);
      }
    }
    return table;
  }

  template <class MakeWork>
  UrgentWork urgent_work(const std::vector<double>& widths, const std::vector<double>& extents,
                         MakeWork make) {
    const Table blank{widths, extents, std::vector<std::vector<double>>(widths.size())};
    UrgentWork work{blank, blank, blank};
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const Index width = std::llround(widths[i]);
      for (const double extent : extents) {
        const Work sample = (samples_.*make)(width, std::llround(extent));
        world_.barrier();
        const Urgent seconds = stopwatch_.beside(sample, samples_.update(width, edge_ / 2), kBrief);
        const double unit = widths[i] * kMicro;
        work.alone.values[i].push_back(seconds.alone / unit);
        work.beside.values[i].push_back(seconds.beside / unit);
        work.taken.values[i].push_back(seconds.taken / unit);
      }
    }
    return work;
  }

  [[nodiscard]] HostLink host_link() const {
    const Work smallest = samples_.copy_to_engine(1);
    const Work awaited = [&](Queue& queue) {
      smallest(queue);
      queue.finish();
    };
    const double copied = gigabytes(real(samples_.copied_over_link()));
    return {.latency_us = time(awaited) / kMicro,
            .gb_per_s = copied / time(samples_.copy_to_engine(samples_.copied_over_link())),
            .duplex_gb_per_s = copied / time(samples_.copy_both_ways(), kHeld)};
  }

  double cores_rate() {
    const Index depth = parts_.tuning.widest_step / 4;
    const Index edge = std::llround(real(kLeastEdge) * std::sqrt(pool_.threads()));
    const Index count = (edge + 1) * (edge + 1 + 2 * depth);
    const machine::Bench bench(*scheduler_, std::make_unique<HostEngine>(*scheduler_, pool_), count,
                               count / 2);
    world_.barrier();
    return bench.rate(bench.dgemm(edge, depth), 2 * kHeld);
  }

  const Communicator& world_;
  const machine::Site& site_;
  const SolverParts& parts_;
  WorkerPool pool_;
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Engine> engine_;
  Index gpu_bytes_;
  Index edge_;
  Samples samples_;
  Stopwatch stopwatch_;
};

// The worst of all pairs, with all of them sending.
Network measure_network(const Communicator& world, const machine::Site& site) {
  if (world.size() == 1) return {};
  machine::RankCheckup checkup;
  machine::measure_mpi(world, site, checkup);
  const auto worst = [&](const machine::Figure& figure, Reduction reduction) {
    double value = figure.together ? *figure.together : figure.alone.value();  // the odd rank out plays alone
    world.reduce({&value, 1}, reduction);
    return value;
  };
  return {.latency_us = worst(checkup.mpi_latency, Reduction::Max),
          .gb_per_s = worst(checkup.mpi_bandwidth, Reduction::Min)};
}

// By how much small solves outlast their prediction. The DGEMM of a small solve is too brief for an error in
// its rate to matter. All groups solve at once, and the first one's figures count.
Friction measure_friction(const Communicator& world, const machine::Site& site, const SolverParts& parts,
                          const Figures& figures) {
  const Communicator group = world.split(world.rank() / kRanksPerSmallSolve, world.rank());
  const int ranks = group.size();
  const double flops = kSmallSolve * figures.sustained_gflops() * kGiga * ranks;
  const double room = real(site.node_memory_bytes / site.ranks_on_node) / 4 * ranks / sizeof(double);
  const Index n =
      group.reduce(1 + std::llround(std::min(std::cbrt(1.5 * flops), std::sqrt(room))), Reduction::Min);

  Resources watched = site.resources;
  watched.monitor = world.monitor();
  Solver solver(std::make_unique<Solver::Impl>(group.handle(), watched, parts));
  const auto excess_on = [&](const Grid& grid) {
    const auto of_order = [&](Index order) {
      return Problem{order, default_block_size(order, grid, false), grid};
    };
    const auto expected = [&](Index order) { return predict(of_order(order), {}, figures).seconds(); };
    const Index brief = largest_where(n, [&](Index order) { return expected(order) <= kLongestSmallSolve; });
    const Problem problem = of_order(group.reduce(std::max<Index>(1, brief), Reduction::Min));
    std::array<double, 3> seconds{};
    for (double& trial : seconds) trial = solver.solve({.problem = problem, .check = false}).seconds;
    std::ranges::sort(seconds);
    return std::max(0.0, seconds[1] - expected(problem.n)) / real(problem.n) / kMicro;
  };
  const int rows = ranks % 2 == 0 ? 2 : ranks;
  Friction friction{.one_row = excess_on({1, ranks})};
  friction.several_rows = rows > 1 ? excess_on({rows, ranks / rows}) : friction.one_row;
  world.broadcast(std::as_writable_bytes(std::span(&friction, 1)), 0);
  return friction;
}

}  // namespace

Figures measure(const Communicator& world, const machine::Site& site, const SolverParts& parts) {
  world.enter_phase("the measuring of the machine", machine::kSecondsUnwatched);
  Figures own = Measurement(world, site, parts).run();
  own.network = measure_network(world, site);

  const double rate = own.sustained_gflops();
  double least = rate;
  world.reduce({&least, 1}, Reduction::Min);
  const Index slowest = world.reduce(rate == least ? world.rank() : world.size(), Reduction::Min);
  Figures figures = from_json_text(world.broadcast(to_json_text(own), static_cast<int>(slowest)));
  // Beside a GPU the cores' delays hide behind its update.
  if (!figures.on_gpu) figures.friction = measure_friction(world, site, parts, figures);
  world.barrier();  // a rank that hangs in its small solves must not get the longer limit
  world.enter_phase("the planning", machine::kSecondsUnwatched);
  return figures;
}

}  // namespace tandem::model
