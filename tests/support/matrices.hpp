// Test systems, held whole on every rank, and LAPACK's answer to them.
#pragma once

#include <string>
#include <vector>

#include "engine/view.hpp"
#include "tandem/solver.hpp"

namespace tandem::testing {

/// [A b], column-major.
struct System {
  explicit System(Index order) : n(order), values(order * (order + 1)) {}

  double& operator()(Index i, Index j) { return values[i + j * n]; }
  /// The system must outlive the request.
  [[nodiscard]] Request request(Problem problem) const;

  Index n;
  std::vector<double> values;
};

System random_system(Index n, unsigned seed);
/// Totally unimodular: every value that elimination meets is 0, 1 or -1, so it is exact and full of ties.
System tied_system(Index n, unsigned seed);

/// 0-based, from dgetrf.
std::vector<Index> lapack_pivots(const System& system);

/// HPL's scaled residual, computed apart from the solver's own check.
double plain_residual(const System& system, const std::vector<double>& x);

std::string describe(const Problem& problem);

/// Solves, and requires a passing residual and LAPACK's pivots.
Result require_as_lapack(Solver& solver, const System& system, const Problem& problem,
                         const Sharing& sharing = {});

}  // namespace tandem::testing
