#include "support/rig.hpp"

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>

#include "solver/gpu.hpp"
#include "support/stand_in_integers.hpp"
#include "support/stand_in_link.hpp"

namespace tandem::testing {
namespace {

std::string rig_name() {
  const char* name = std::getenv("TANDEM_RIG");
  return name == nullptr ? "host" : name;
}

Transport rig_transport() {
  const char* name = std::getenv("TANDEM_TRANSPORT");
  return transport_named(name == nullptr ? "staged" : name).value();
}

int world_size() {
  int size = 0;
  check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &size), "MPI_Comm_size");
  return size;
}

// For a while it holds some sequences back, and lets the others run as far ahead as they can.
class ShufflingScheduler final : public Scheduler {
 public:
  ShufflingScheduler(WorkerPool& pool, std::shared_ptr<StandInDevice> device)
      : Scheduler(pool, true), device_(std::move(device)), random_(world_rank()) {}

 private:
  Poll advance_sequences() override {
    device_->advance();
    if (random_() % 4 == 0) device_->synchronise();
    if (idle_turns_ > 3 || random_() % 256 == 0 || order_.size() != sequences().size()) {
      order_.resize(sequences().size());
      std::iota(order_.begin(), order_.end(), 0);
      std::shuffle(order_.begin(), order_.end(), random_);
      held_ = random_() % 3;
      idle_turns_ = 0;
    }
    for (std::size_t i = std::min(held_, order_.size() - 1); i < order_.size(); ++i) {
      if (sequences()[order_[i]]->advance() == Poll::Advanced) return Poll::Advanced;
    }
    ++idle_turns_;
    return Poll::Blocked;
  }

  std::shared_ptr<StandInDevice> device_;
  std::mt19937 random_;
  std::vector<std::size_t> order_;
  std::size_t held_ = 0;
  int idle_turns_ = 0;
};

class StandInQueue final : public EmulatingQueue {
 public:
  StandInQueue(Scheduler& scheduler, WorkerPool& pool, Priority priority, double gflops)
      : EmulatingQueue(scheduler, pool, priority), gflops_(gflops) {}

  void multiply_subtract(ConstView a, ConstView b, View c) override {
    HostQueue::multiply_subtract(a, b, c);
    if (gflops_ == 0) return;
    const double seconds = 2e-9 * static_cast<double>(c.size() * a.cols) / gflops_;
    add([seconds, end = 0.0]() mutable {
      if (end == 0) end = now() + seconds;
      return now() >= end ? Poll::Done : Poll::Blocked;
    });
  }

 private:
  double gflops_;
};

// Calls its memory a device's, so that the solver stages, shares and streams as it does for a GPU.
class StandInEngine final : public HostEngine {
 public:
  StandInEngine(Scheduler& scheduler, WorkerPool& pool, double gflops)
      : HostEngine(scheduler, pool), scheduler_(scheduler), pool_(pool), gflops_(gflops) {}

  [[nodiscard]] Space space() const override { return Space::Device; }
  [[nodiscard]] bool can_emulate() const override { return true; }
  [[nodiscard]] std::unique_ptr<Queue> make_queue(Priority priority) override {
    return std::make_unique<StandInQueue>(scheduler_, pool_, priority, gflops_);
  }

 private:
  Scheduler& scheduler_;
  WorkerPool& pool_;
  double gflops_;
};

constexpr Tuning kTiny{.columns_per_step_column = 4,
                       .narrowest_step = 4,
                       .widest_step = 16,
                       .widest_streamed_step = 16,
                       .widest_emulated_step = 32,
                       .narrowest_chunk = 16,
                       .widest_chunk = 64,
                       .widest_exchanged_chunk = 32,
                       .spare_panel = 2000,
                       .broadcast_piece = 500,
                       .back_solve_block = 12,
                       .shared_leaf_width = 6,
                       .gathered_rows = 90,
                       .split_unit = 4,
                       .shortest_shared_update = 0,
                       .stream_tile = 8192,
                       .emulated_strip = 24,
                       .emulated_tile = 40,
                       .usual_break_even = 6,
                       .steps_per_comparison = 3,
                       .probe_edge = 96,
                       .probe_seconds = 0.002,
                       .warm_up_order = 8,
                       .warm_up_seconds = 1e-9};

}  // namespace

bool rig_has_gpu() { return rig_name() == "stand-in" || rig_name().starts_with("gpu"); }

bool rig_is_tiny() { return rig_name() != "host" && rig_name() != "gpu"; }

int world_rank() {
  int rank = 0;
  check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &rank), "MPI_Comm_rank");
  return rank;
}

Resources rig_resources(const RigOptions& options) {
  Resources resources{.threads = options.threads, .gpu_sms = options.gpu_sms, .transport = rig_transport()};
  if (!rig_name().starts_with("gpu")) return resources;
  const std::vector<Gpu> gpus = survey_gpus().gpus;
  if (gpus.empty()) {
    std::cout << "skipped: there is no GPU\n";
    check_mpi(MPI_Finalize(), "MPI_Finalize");
    std::exit(77);
  }
  resources.gpu = world_rank() % static_cast<int>(gpus.size());
  resources.driver_has_core = true;
  return resources;
}

SolverParts rig_parts(const RigOptions& options) {
  SolverParts parts = SolverParts::standard(MPI_COMM_WORLD, rig_resources(options));
  if (!rig_is_tiny()) return parts;
  const auto device = std::make_shared<StandInDevice>();
  parts.make_scheduler = [device](WorkerPool& pool) {
    return std::make_unique<ShufflingScheduler>(pool, device);
  };
  parts.tuning = kTiny;
  parts.mpi = {.staged_piece = 200, .direct_piece = 300, .unbuffered = true};
  if (rig_name() == "stand-in") {
    parts.make_engine = [gflops = options.stand_in_gflops](Scheduler& scheduler, WorkerPool& pool) {
      return std::make_unique<StandInEngine>(scheduler, pool, gflops);
    };
    parts.direct = {.obstacle = [](const Communicator&, Transport, bool) { return std::string(); },
                    .make_link = [device](const Communicator& line,
                                          bool /*trial*/) { return make_stand_in_link(line, device); }};
  }
  return parts;
}

std::unique_ptr<Solver> make_solver(const RigOptions& options) {
  const Resources resources = rig_resources(options);
  if (!rig_is_tiny()) return std::make_unique<Solver>(MPI_COMM_WORLD, resources);
  return std::make_unique<Solver>(
      std::make_unique<Solver::Impl>(MPI_COMM_WORLD, resources, rig_parts(options)));
}

std::vector<Grid> grids() {
  const int ranks = world_size();
  std::vector<Grid> all;
  for (int p = 1; p <= ranks; ++p) {
    if (ranks % p != 0) continue;
    all.push_back({p, ranks / p, Mapping::RowMajor});
    if (p > 1 && p < ranks) all.push_back({p, ranks / p, Mapping::ColumnMajor});
  }
  if (ranks > 2) all.push_back({ranks - 1, 1, Mapping::ColumnMajor});
  return all;
}

}  // namespace tandem::testing
