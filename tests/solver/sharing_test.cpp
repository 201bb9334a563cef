// The cores' share beside a GPU, and matrices that the GPU cannot hold.
#include <cmath>

#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"
#include "support/variants.hpp"

namespace tandem::testing {
namespace {

Index order() { return rig_is_tiny() ? 260 : 3000; }
Index widest_step() { return rig_is_tiny() ? 10 : 128; }

// What this rank needs to hold all its columns on the GPU, less `fraction` of those columns.
Index gpu_bytes_without(double fraction, Problem problem) {
  problem.n = order();
  const std::optional<Position> position = position_of(world_rank(), problem.grid);
  if (!position) return 0;
  const Tuning tuning = rig_parts().tuning;
  const Layout layout(problem, *position, tuning, true, tuning.widest_step);
  return bytes_needed(layout).gpu -
         std::llround(8 * fraction * static_cast<double>(layout.local_rows * layout.local_cols));
}

Problem fixed_steps(const Grid& grid) {
  return {.nb = widest_step(), .grid = grid, .algorithm = {.update_depth = widest_step()}};
}

}  // namespace

TEST_CASE("A fixed share is what the cores do, and repeats bit for bit", "[sharing]") {
  const auto solver = make_solver();
  const System system = random_system(order(), 1);
  for (const Grid& grid : grids()) {
    CHECK(require_as_lapack(*solver, system, fixed_steps(grid), {.cpu_share = 0}).cpu_share == 0);
    const Result first = require_as_lapack(*solver, system, fixed_steps(grid), {.cpu_share = 0.5});
    const Result second = require_as_lapack(*solver, system, fixed_steps(grid), {.cpu_share = 0.5});
    CHECK(first.cpu_share > 0.25);
    CHECK(first.cpu_share < 0.51);
    CHECK_FALSE(first.streamed);
    CHECK(first.x == second.x);
    CHECK(require_as_lapack(*solver, system, fixed_steps(grid), {.cpu_share = 1}).cpu_share >
          first.cpu_share);
  }
}

TEST_CASE("Half of the matrix streams from the host", "[sharing][small]") {
  const auto solver = make_solver();
  const System system = random_system(order(), 2);
  for (const Grid& grid : grids()) {
    const Problem problem = fixed_steps(grid);
    const Sharing sharing{.budget = {kUnlimited, gpu_bytes_without(0.5, problem)}, .cpu_share = 0};
    CHECK(require_as_lapack(*solver, system, problem, sharing).streamed);
  }
}

TEST_CASE("Any variant works with ranks whose shares and memory differ", "[sharing]") {
  const auto solver = make_solver();
  std::mt19937 common(3);
  std::mt19937 mine(world_rank());
  for (const Grid& grid : grids()) {
    for (unsigned seed = 0; seed < (rig_is_tiny() ? 8 : 2); ++seed) {
      Problem problem = random_problem(common, grid, widest_step());
      problem.nb += widest_step() / 2;
      if (problem.algorithm.update_depth > 0) problem.algorithm.update_depth += widest_step() / 2;
      Sharing sharing;
      if (mine() % 3 > 0)
        sharing.budget.gpu = gpu_bytes_without(0.1 * static_cast<double>(mine() % 10), problem);
      if (mine() % 2 > 0) sharing.cpu_share = 0.1 * static_cast<double>(mine() % 11);
      INFO("share " << sharing.cpu_share.value_or(-1) << " budget " << sharing.budget.gpu);
      require_as_lapack(*solver, seed % 2 == 0 ? random_system(order(), seed) : tied_system(order(), seed),
                        problem, sharing);
    }
  }
}

TEST_CASE("The slower the GPU, the more the cores take", "[stand-in]") {
  const System system = random_system(order(), 4);
  for (const double gflops : {0.0, 0.5, 0.02}) {
    const auto solver = make_solver({.stand_in_gflops = gflops});
    const Grid grid = grids().front();
    const Sharing capped{.budget = {kUnlimited, gpu_bytes_without(0.5, fixed_steps(grid))}};
    for (const Sharing& sharing : {Sharing{}, capped}) {
      const Result result = require_as_lapack(*solver, system, fixed_steps(grid), sharing);
      CHECK(result.balance.empty() == (world_rank() != 0));
      // The cores are hundreds of times faster than this, so no load on the machine turns it round.
      if (gflops == 0.02 && sharing.budget.gpu == kUnlimited) CHECK(result.cpu_share > 0.1);
    }
  }
}

}  // namespace tandem::testing
