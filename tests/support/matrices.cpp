#include "support/matrices.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/rig.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* pivots, int* info);

namespace tandem::testing {

Request System::request(Problem problem) const {
  problem.n = n;
  return {.problem = problem, .element = [this](Index i, Index j) { return values[i + j * n]; }};
}

System random_system(Index n, unsigned seed) {
  System system(n);
  std::mt19937_64 random(seed);
  for (double& value : system.values) value = static_cast<double>(random() >> 11U) * 0x1p-53 - 0.5;
  return system;
}

// Each row is the stretch between the ends of one edge of a random tree on the points 0 to n.
System tied_system(Index n, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<Index> points(n + 1);
  std::iota(points.begin(), points.end(), 0);
  std::shuffle(points.begin(), points.end(), random);
  System system(n);
  for (Index row = 0; row < n; ++row) {
    const auto [first, end] = std::minmax(points[row + 1], points[random() % (row + 1)]);
    const double sign = random() % 2 == 0 ? 1 : -1;
    for (Index col = first; col < end; ++col) system(row, col) = sign;
    system(row, n) = static_cast<double>(random() % 9) - 4;
  }
  return system;
}

std::vector<Index> lapack_pivots(const System& system) {
  const auto n = static_cast<int>(system.n);
  std::vector<double> a = system.values;
  std::vector<int> pivots(n);
  int info = 0;
  if (n > 0) dgetrf_(&n, &n, a.data(), &n, pivots.data(), &info);
  REQUIRE(info == 0);
  std::vector<Index> from_zero(n);
  std::transform(pivots.begin(), pivots.end(), from_zero.begin(), [](int pivot) { return pivot - 1; });
  return from_zero;
}

double plain_residual(const System& system, const std::vector<double>& x) {
  const Index n = system.n;
  double r_inf = 0;
  double a_inf = 0;
  double x_inf = 0;
  double b_inf = 0;
  for (Index i = 0; i < n; ++i) {
    double r = system.values[i + n * n];
    b_inf = std::max(b_inf, std::abs(r));
    x_inf = std::max(x_inf, std::abs(x[i]));
    double row_sum = 0;
    for (Index j = 0; j < n; ++j) {
      r -= system.values[i + j * n] * x[j];
      row_sum += std::abs(system.values[i + j * n]);
    }
    if (std::isnan(r)) return r;
    r_inf = std::max(r_inf, std::abs(r));
    a_inf = std::max(a_inf, row_sum);
  }
  return r_inf == 0 ? 0 : r_inf / (0x1p-53 * (a_inf * x_inf + b_inf) * static_cast<double>(n));
}

std::string describe(const Problem& problem) {
  const Algorithm& a = problem.algorithm;
  return fmt::format(
      "nb {} grid {}x{}/{} pfact {} rfact {} nbmin {} ndiv {} bcast {} depth {} swap {} update {}",
      problem.nb, problem.grid.p, problem.grid.q, static_cast<int>(problem.grid.mapping),
      static_cast<int>(a.pfact), static_cast<int>(a.rfact), a.nbmin, a.ndiv, static_cast<int>(a.broadcast),
      a.lookahead, static_cast<int>(a.swap), a.update_depth);
}

Result require_as_lapack(Solver& solver, const System& system, const Problem& problem,
                         const Sharing& sharing) {
  INFO("n " << system.n << ' ' << describe(problem) << " on rank " << world_rank());
  Request request = system.request(problem);
  request.sharing = sharing;
  Result result = solver.solve(request);
  REQUIRE(result.status == Status::Solved);
  REQUIRE(result.check.value().residual < 2);
  if (world_rank() < problem.grid.p * problem.grid.q) {
    REQUIRE(result.pivots == lapack_pivots(system));
    REQUIRE(plain_residual(system, result.x) < 2);
  }
  return result;
}

}  // namespace tandem::testing
