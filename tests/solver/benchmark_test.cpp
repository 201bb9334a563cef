// HPL's own matrix, and the rest of the public interface.
#include <cmath>

#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"

namespace tandem::testing {

TEST_CASE("HPL's matrix has the norms that netlib prints", "[solve][small]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    const Result result = solver->solve({.problem = {.n = 100, .nb = 11, .grid = grid}});
    const Check check = result.check.value();
    CHECK(check.a_inf == Approx(28.570778).margin(5e-7).epsilon(0));
    CHECK(check.a_one == Approx(27.783704).margin(5e-7).epsilon(0));
    CHECK(check.b_inf == Approx(0.493970).margin(5e-7).epsilon(0));
    CHECK(check.x_inf == Approx(2.775421).epsilon(1e-6));
    CHECK(check.x_one == Approx(77.951231).epsilon(1e-6));
    CHECK(check.residual > 0);
    CHECK(check.residual < 0.1);
    CHECK(result.gflops == Approx(credited_flops(100) / result.seconds / 1e9));
  }
}

TEST_CASE("Progress rises to 1, and the check can be left out", "[solve][small]") {
  const auto solver = make_solver();
  std::vector<double> fractions;
  const Result result = solver->solve(
      {.problem = {.n = 64, .nb = 8, .grid = grids().front(), .algorithm = {.update_depth = 16}},
       .check = false,
       .on_progress = [&](double fraction, double /*seconds*/) { fractions.push_back(fraction); }});
  CHECK_FALSE(result.check.has_value());
  CHECK(result.update_depth == 16);
  CHECK(fractions == std::vector<double>{37.0 / 64, 56.0 / 64, 63.0 / 64, 1});
}

TEST_CASE("A slice ends with a whole step, and leaves the solver fit for the next problem",
          "[solve][small]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    std::vector<bool> clock;
    const Result result =
        solver->solve({.problem = {.n = 96, .nb = 8, .grid = grid, .algorithm = {.update_depth = 16}},
                       .stop_at_column = 20,
                       .on_clock = [&](bool runs) { clock.push_back(runs); }});
    CHECK(result.status == Status::Sliced);
    CHECK(result.columns == 32);
    CHECK(result.seconds > 0);
    CHECK(result.gflops == 0);
    CHECK_FALSE(result.check.has_value());
    CHECK(clock == std::vector{true, false});
    require_as_lapack(*solver, random_system(40, 1), {.nb = 4, .grid = grid});
  }
}

TEST_CASE("Invalid problems are refused", "[solve][small]") {
  const auto solver = make_solver();
  for (const Problem& problem : {Problem{.n = -1}, Problem{.nb = 0}, Problem{.grid = {0, 1}},
                                 Problem{.grid = {1000, 1000}}, Problem{.algorithm = {.ndiv = 1}}}) {
    CHECK_THROWS_AS(solver->solve({.problem = problem}), std::invalid_argument);
  }
  CHECK_THROWS_AS(solver->solve({.sharing = {.cpu_share = std::nan("")}}), std::invalid_argument);
  CHECK_THROWS_AS(solver->check({.problem = {.n = 3}}, std::vector<double>(2)), std::invalid_argument);
}

TEST_CASE("A problem that cannot be allocated is a result, and the next one runs", "[solve]") {
  const auto solver = make_solver();
  const Grid grid = grids().back();
  CHECK(solver->solve({.problem = {.n = 100'000'000, .nb = 64, .grid = grid}, .sharing = {.cpu_share = 0}})
            .status == Status::OutOfMemory);
  require_as_lapack(*solver, random_system(20, 1), {.nb = 4, .grid = grid});
}

}  // namespace tandem::testing
