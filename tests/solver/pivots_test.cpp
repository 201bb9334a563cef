// Every grid and variant chooses LAPACK's pivots.
#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"
#include "support/variants.hpp"

namespace tandem::testing {

TEST_CASE("Edge sizes solve on every grid", "[solve][small]") {
  const auto solver = make_solver();
  for (const Grid& grid : grids()) {
    for (const auto& [n, nb] : std::vector<std::pair<Index, Index>>{{0, 4},
                                                                    {1, 1},
                                                                    {1, 8},
                                                                    {2, 1},
                                                                    {5, 8},
                                                                    {8, 8},
                                                                    {9, 8},
                                                                    {32, 8},
                                                                    {33, 1},
                                                                    {47, 5},
                                                                    {70, kMaxOrder}}) {
      const Result result = require_as_lapack(*solver, random_system(n, 1), {.nb = nb, .grid = grid});
      if (n == 0) CHECK(result.check.value().residual == 0);
    }
  }
}

TEST_CASE("Each variant by itself gives LAPACK's pivots", "[solve]") {
  const auto solver = make_solver();
  std::vector<Algorithm> variants;
  for (const Order pfact : {Order::Left, Order::Crout, Order::Right}) {
    for (const Order rfact : {Order::Left, Order::Crout, Order::Right}) {
      variants.push_back({.pfact = pfact, .rfact = rfact, .nbmin = 3, .ndiv = 3, .update_depth = 26});
    }
  }
  for (int code = 0; code < 7; ++code) variants.push_back({.broadcast = static_cast<Broadcast>(code)});
  for (const Index depth : {Index{0}, Index{2}, Index{5}, kUnlimited})
    variants.push_back({.lookahead = depth});
  for (const Swap swap : {Swap::BinaryExchange, Swap::Long}) variants.push_back({.swap = swap});
  variants.push_back({.nbmin = kUnlimited, .ndiv = kUnlimited});
  variants.push_back({.nbmin = 1, .ndiv = kUnlimited, .update_depth = kMaxOrder});

  const System random = random_system(61, 2);
  const System tied = tied_system(53, 3);
  for (const Grid& grid : grids()) {
    for (const Algorithm& algorithm : variants) {
      require_as_lapack(*solver, random, {.nb = 7, .grid = grid, .algorithm = algorithm});
      require_as_lapack(*solver, tied, {.nb = 7, .grid = grid, .algorithm = algorithm});
    }
  }
}

TEST_CASE("Ties go to the lowest row in a tall panel too", "[engine]") {
  require_as_lapack(*make_solver(), tied_system(2200, 5), {.nb = 128});
}

TEST_CASE("Random mixtures of the variants give LAPACK's pivots", "[solve]") {
  const auto solver = make_solver();
  std::mt19937 random(4);
  for (const Grid& grid : grids()) {
    for (unsigned seed = 0; seed < 16; ++seed) {
      const auto n = static_cast<Index>(random() % 150);
      require_as_lapack(*solver, seed % 2 == 0 ? random_system(n, seed) : tied_system(n, seed),
                        random_problem(random, grid, 40));
    }
  }
}

TEST_CASE("Panels and updates that need several threads or blocks give LAPACK's pivots", "[solve][large]") {
  const auto solver = make_solver({.threads = 3});
  const Index n = rig_is_tiny() ? 300 : 1500;
  for (const Grid& grid : grids()) {
    require_as_lapack(*solver, random_system(n, 5), {.nb = 96, .grid = grid});
    require_as_lapack(*solver, tied_system(n, 6),
                      {.nb = 50, .grid = grid, .algorithm = {.nbmin = 150, .update_depth = 300}});
  }
}

TEST_CASE("One rank gives the same through the code for P > 1", "[solve][small]") {
  SolverParts parts = rig_parts();
  parts.tuning.always_exchanges = true;
  Solver solver(std::make_unique<Solver::Impl>(MPI_COMM_WORLD, rig_resources(), parts));
  require_as_lapack(solver, random_system(90, 7), {.nb = 40});
}

}  // namespace tandem::testing
