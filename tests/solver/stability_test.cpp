// Hard systems pass, and hopeless ones are reported.
#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"

namespace tandem::testing {
namespace {

constexpr double kThreshold = 16;

Problem problem_on(const Grid& grid) { return {.nb = 16, .grid = grid, .algorithm = {.update_depth = 80}}; }

// Scales rows and columns by powers of ten from -decades to decades.
System badly_scaled(Index n, int decades) {
  System system = random_system(n, 1);
  const auto scale = [&](Index i) {
    return std::pow(10.0, static_cast<double>(i * 37 % (2 * decades + 1) - decades));
  };
  for (Index j = 0; j <= n; ++j) {
    for (Index i = 0; i < n; ++i) system(i, j) *= scale(i) * scale(j + 5);
  }
  return system;
}

// Hilbert's matrix has a condition far past 1e16. A trace of noise keeps its pivots from being exactly zero.
System ill_conditioned(Index n) {
  System system = random_system(n, 2);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) system(i, j) = 1 / static_cast<double>(i + j + 1) + 1e-15 * system(i, j);
  }
  return system;
}

// L U with -0.9 below L's diagonal. L's inverse grows as 1.9^n, so a solve by inverted blocks fails here.
System unfriendly_l(Index n) {
  System u = random_system(n, 3);
  System system(n);
  for (Index j = 0; j < n; ++j) {
    u(j, j) = 1;
    double above = 0;
    for (Index i = 0; i < n; ++i) {
      const double element = i <= j ? u(i, j) : 0;
      system(i, j) = element - 0.9 * above;
      above += element;
      system(i, n) += system(i, j) * u(j, n);  // for a solution of ordinary size
    }
  }
  return system;
}

}  // namespace

TEST_CASE("Hard systems pass the check, with no multiplier above 1", "[solve]") {
  const auto solver = make_solver();
  const Communicator world(MPI_COMM_WORLD);
  for (const System& system : {badly_scaled(130, 50), ill_conditioned(130), unfriendly_l(130)}) {
    for (const Grid& grid : grids()) {
      INFO("a(1, 0) = " << system.values[1] << ", " << describe(problem_on(grid)));
      Request request = system.request(problem_on(grid));
      Index multipliers = 0;
      Index too_large = 0;
      request.on_multipliers = [&](Index /*column*/, std::span<const double> values) {
        multipliers += std::ssize(values);
        too_large +=
            std::count_if(values.begin(), values.end(), [](double l) { return !(std::abs(l) <= 1); });
      };
      const Result result = solver->solve(request);
      REQUIRE(result.status == Status::Solved);
      CHECK(result.check.value().residual < 1);
      CHECK(too_large == 0);
      CHECK(world.reduce(multipliers, Reduction::Sum) >= system.n * (system.n - 1) / 2);
    }
  }
}

TEST_CASE("Wilkinson's growth matrix fails the check", "[solve]") {
  const auto solver = make_solver();
  constexpr Index kOrder = 100;
  System system = random_system(kOrder, 4);
  for (Index j = 0; j < kOrder; ++j) {
    for (Index i = 0; i < kOrder; ++i)
      system(i, j) = i == j || j == kOrder - 1 ? 1 : -static_cast<double>(i > j);
  }
  for (const Grid& grid : grids()) {
    const Result result = solver->solve(system.request(problem_on(grid)));
    REQUIRE(result.status == Status::Solved);
    CHECK(result.check.value().residual > 1e6);
    CHECK_FALSE(result.check.value().passes(kThreshold));
  }
}

TEST_CASE("A corrupted solution fails the check", "[solve][small]") {
  const auto solver = make_solver();
  const Communicator world(MPI_COMM_WORLD);
  for (const Grid& grid : grids()) {
    Request request{.problem = problem_on(grid)};
    request.problem.n = 75;
    std::vector<double> x = solver->solve(request).x;
    x.resize(75);
    world.broadcast(std::as_writable_bytes(std::span(x)), 0);
    CHECK(solver->check(request, x).passes(kThreshold));
    for (const double error : {1e-9, std::nan(""), std::numeric_limits<double>::infinity()}) {
      std::vector<double> corrupted = x;
      corrupted[50] += error;
      CHECK_FALSE(solver->check(request, corrupted).passes(kThreshold));
    }
  }
}

TEST_CASE("The first zero pivot is reported on every rank", "[solve][small]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    for (const Index column : {0, 37, 89}) {
      System system = random_system(90, 5);
      for (Index i = 0; i < system.n; ++i) system(i, column) = system(i, 89) = 0;
      const Result result = solver->solve(system.request(problem_on(grid)));
      CHECK(result.status == Status::ZeroPivot);
      CHECK(result.zero_pivot == column);
      CHECK_FALSE(result.check.has_value());
    }
  }
}

TEST_CASE("NaN and infinity are reported wherever they are", "[solve]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    for (const double value : {std::nan(""), std::numeric_limits<double>::infinity()}) {
      for (const auto& [i, j] :
           std::vector<std::pair<Index, Index>>{{0, 0}, {85, 3}, {3, 85}, {89, 89}, {20, 90}}) {
        INFO(value << " at " << i << ", " << j << ", " << describe(problem_on(grid)));
        System system = random_system(90, 6);
        system(i, j) = value;
        const Result result = solver->solve(system.request(problem_on(grid)));
        REQUIRE(result.status == Status::NotFinite);
        CHECK_FALSE(result.check.value().passes(std::numeric_limits<double>::infinity()));
      }
    }
  }
}

}  // namespace tandem::testing
