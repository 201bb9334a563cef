// Whole solves with emulated products.
#include <cmath>

#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"
#include "support/variants.hpp"

namespace tandem::testing {
namespace {

// A fixed share fixes what is emulated too.
constexpr Sharing kGpuAlone{.cpu_share = 0};

Problem emulated_problem(const Grid& grid, int moduli = kDefaultModuli) {
  return {.n = rig_is_tiny() ? 170 : 33001,
          .nb = rig_is_tiny() ? 8 : 1024,
          .grid = grid,
          .algorithm = {.moduli = moduli}};
}

}  // namespace

TEST_CASE("Emulation keeps FP64's pivots and residual, and repeats bit for bit", "[emulation][brief]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    const Request request{.problem = emulated_problem(grid), .sharing = kGpuAlone};
    INFO(describe(request.problem));
    const Result native = solver->solve({.problem = emulated_problem(grid, 0), .sharing = kGpuAlone});
    const Result emulated = solver->solve(request);
    CHECK(native.emulated_share == 0);
    CHECK(emulated.emulated_share > 0.4);
    CHECK(emulated.pivots == native.pivots);
    CHECK(emulated.check.value_or(Check{.residual = HUGE_VAL})
              .passes(4 * native.check.value_or(Check{}).residual));
    CHECK((emulated.x != native.x || !position_of(world_rank(), grid)));
    CHECK(emulated.x == solver->solve(request).x);
  }
}

TEST_CASE("Emulation's rounding is not taken for a fault", "[emulation]") {
  const auto solver = make_solver();
  for (const int moduli : {kFewestModuli, kDefaultModuli}) {
    const Result result = solver->solve(
        {.problem = emulated_problem(grids().back(), moduli), .sharing = kGpuAlone, .locates_faults = true});
    CHECK(result.emulated_share > 0);
    CHECK(result.faults.empty());
  }
}

// LAPACK would take too long at the sizes that a GPU emulates with its real tuning.
TEST_CASE("Emulation works with any variant, share and memory", "[emulation][tiny]") {
  const auto solver = make_solver();
  std::mt19937 random(5);
  int streamed = 0;
  for (const Grid& grid : grids()) {
    for (unsigned seed = 0; seed < 6; ++seed) {
      Problem problem = random_problem(random, grid, 12);
      problem.algorithm.update_depth = 12 + problem.algorithm.update_depth;
      problem.algorithm.moduli = kDefaultModuli + static_cast<int>(seed % 3);
      const Sharing sharing{.budget = {kUnlimited, seed == 1 ? 0 : kUnlimited},
                            .cpu_share = 0.1 * static_cast<double>(random() % 4)};
      // Only a matrix that outweighs the workspace for streaming is streamed.
      const Index n =
          seed == 1 && grid == grids().front() ? 350 * std::lround(std::sqrt(grid.p * grid.q)) : 200;
      const Result result = require_as_lapack(*solver, random_system(n, seed), problem, sharing);
      CHECK(result.emulated_share > 0);
      streamed += result.streamed ? 1 : 0;
    }
  }
  CHECK(streamed > 0);
}

TEST_CASE("Products are emulated only where that is measured to be faster", "[stand-in]") {
  const Problem problem = emulated_problem(grids().front());
  const System system = random_system(problem.n, 6);
  // The stand-in's integer loops are some hundred times slower than its DGEMM, unless that is held back.
  CHECK(require_as_lapack(*make_solver({.stand_in_gflops = 0.004}), system, problem).emulated_share > 0);
  CHECK(require_as_lapack(*make_solver(), system, problem).emulated_share == 0);
}

TEST_CASE("Ranks emulate alike, even if only one would gain from it", "[several]") {
  const Problem problem = emulated_problem(grids().at(1));
  const auto solver = make_solver({.stand_in_gflops = world_rank() == 0 ? 0.004 : 0});
  CHECK(require_as_lapack(*solver, random_system(problem.n, 7), problem).emulated_share == 0);
}

TEST_CASE("Emulation is refused on CPUs, and with too few or too many moduli", "[solve][small]") {
  const auto solver = make_solver();
  for (const int moduli : {-1, kFewestModuli - 1, kMostModuli + 1, rig_has_gpu() ? 1 : kDefaultModuli})
    CHECK_THROWS_AS(solver->solve({.problem = emulated_problem({}, moduli)}), std::invalid_argument);
}

}  // namespace tandem::testing
