// Checksums raise no false alarm, and name the rank, the processor and the steps of a corruption.
#include <cmath>

#include "support/catch.hpp"
#include "support/rig.hpp"
#include "support/stand_in_integers.hpp"
#include "support/variants.hpp"

namespace tandem::testing {
namespace {

constexpr Index kDamagedOrder = 240;
constexpr Index kStep = 8;

// Strikes once, at the first chance after `after_steps`.
struct Damage {
  int rank = 0;
  bool in_host_memory = false;  // beside a GPU; else it is a wrong product in a trailing update
  int moduli = 0;               // if given, the wrong product is an emulated one
  double size = 1e-6;
  Index after_steps = 7;
  Index steps = 0;
  bool done = false;

  void strike(Queue& queue, View a) {
    if (done || steps < after_steps || world_rank() != rank || a.empty()) return;
    done = true;
    queue.call([a, size = size] { a(a.rows - 1, a.cols - 1) += size; });
  }
};

class FaultyQueue final : public EmulatingQueue {
 public:
  FaultyQueue(Scheduler& scheduler, WorkerPool& pool, Priority priority, Damage& damage)
      : EmulatingQueue(scheduler, pool, priority), updates_(priority == Priority::Bulk), damage_(damage) {}

  void multiply_subtract(ConstView a, ConstView b, View c) override {
    HostQueue::multiply_subtract(a, b, c);
    if (updates_ && !damage_.in_host_memory && damage_.moduli == 0) damage_.strike(*this, c);
  }
  void multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                 void* scratch) override {
    EmulatingQueue::multiply_subtract_encoded(moduli, a, b, c, scratch);
    if (updates_) damage_.strike(*this, c);
  }
  // Stores of U, whose place is at the top of the columns that are still to be updated.
  void copy(ConstView from, View to) override {
    HostQueue::copy(from, to);
    if (!damage_.in_host_memory || std::string_view(name()) != "stream out" || to.rows != kStep) return;
    to.rows += kStep;
    damage_.strike(*this, to);
  }

 private:
  bool updates_;
  Damage& damage_;
};

class FaultyEngine final : public HostEngine {
 public:
  FaultyEngine(Scheduler& scheduler, WorkerPool& pool, Damage& damage)
      : HostEngine(scheduler, pool), scheduler_(scheduler), pool_(pool), damage_(damage) {}

  [[nodiscard]] Space space() const override { return rig_has_gpu() ? Space::Device : Space::Host; }
  [[nodiscard]] bool can_emulate() const override { return rig_has_gpu(); }
  [[nodiscard]] std::unique_ptr<Queue> make_queue(Priority priority) override {
    return std::make_unique<FaultyQueue>(scheduler_, pool_, priority, damage_);
  }

 private:
  Scheduler& scheduler_;
  WorkerPool& pool_;
  Damage& damage_;
};

void require_located(const Grid& grid, Damage damage) {
  SolverParts parts = rig_parts();
  parts.make_engine = [&](Scheduler& scheduler, WorkerPool& pool) {
    return std::make_unique<FaultyEngine>(scheduler, pool, damage);
  };
  Solver solver(std::make_unique<Solver::Impl>(MPI_COMM_WORLD, rig_resources(), parts));
  const Result result =
      solver.solve({.problem = {.n = kDamagedOrder,
                                .nb = kStep,
                                .grid = grid,
                                .algorithm = {.update_depth = kStep, .moduli = damage.moduli}},
                    .sharing = {.cpu_share = 0.3},
                    .locates_faults = true,
                    .on_progress = [&](double /*fraction*/, double /*seconds*/) { ++damage.steps; }});

  INFO(grid.p << " x " << grid.q << ", by " << damage.size);
  REQUIRE(result.faults.size() == 1);
  const Fault& fault = result.faults.front();
  CHECK(fault.rank == damage.rank);
  CHECK(fault.on_gpu == (rig_has_gpu() && !damage.in_host_memory));
  // The loop is one update ahead of the one that it has just reported.
  const Index column = (damage.after_steps + 1) * kStep;
  CHECK(fault.first_column <= column);
  CHECK(fault.end_column > column);
  CHECK(fault.end_column - fault.first_column <= (parts.tuning.steps_per_comparison + 1) * kStep);
}

}  // namespace

TEST_CASE("Clean runs raise no alarm, in any variant", "[clean]") {
  const auto solver = make_solver();
  std::mt19937 random(8);
  const std::vector<Grid> all = grids();
  const Index largest = rig_is_tiny() ? 120 : 600;
  for (std::size_t run = 0; run < 200; ++run) {
    Problem problem = random_problem(random, all[run % all.size()], largest / 8);
    problem.n = static_cast<Index>(random() % largest);
    const Sharing sharing{.cpu_share = 0.2 * static_cast<double>(run % 3)};
    const Result result = solver->solve({.problem = problem, .sharing = sharing, .locates_faults = true});
    INFO("run " << run << ", n = " << problem.n);
    REQUIRE(result.faults.empty());
    REQUIRE(result.check.value().passes(16));
  }
}

TEST_CASE("A wrong product is traced to its rank and steps, also when it spreads", "[faults]") {
  for (const Grid& grid : grids()) {
    for (const double size : {1e-9, 1e30}) require_located(grid, {.rank = grid.p * grid.q - 1, .size = size});
  }
}

TEST_CASE("A fault in the cores' columns is not put down to the GPU", "[stand-in]") {
  require_located(grids().front(), {.in_host_memory = true});
}

TEST_CASE("A wrong emulated product stands out from emulation's wider rounding", "[stand-in]") {
  require_located(grids().front(), {.moduli = kDefaultModuli, .size = 1e-9});
  require_located(grids().front(), {.moduli = kFewestModuli, .size = 1e-7});
}

}  // namespace tandem::testing
