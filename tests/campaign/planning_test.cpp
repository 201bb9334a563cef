#include "campaign/choices.hpp"
#include "campaign/cluster.hpp"
#include "campaign/memory_budget.hpp"
#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

using Grids = std::vector<Grid>;

TEST_CASE("the chosen grid uses all ranks and is near square") {
  CHECK(squarest_grid(1) == Grid{1, 1});
  CHECK(squarest_grid(7) == Grid{1, 7});
  CHECK(squarest_grid(8) == Grid{2, 4});
  CHECK(squarest_grid(1024) == Grid{32, 32});
}

TEST_CASE("with only N, each test gets the solver's NB") {
  const Sweep sweep = complete_sweep({}, {.orders = {100, 90'000}}, 6, true);
  REQUIRE(sweep.size() == 2);
  CHECK(sweep.threshold == 16);
  for (const Index index : {0, 1}) {
    const Problem problem = sweep.test(index);
    CHECK(problem.grid == Grid{2, 3});
    CHECK(problem.nb == default_block_size(problem.n, problem.grid, true));
  }
}

TEST_CASE("Ps and Qs are paired") {
  const auto grids = [](const Sweep& file, const std::vector<Index>& ps, const std::vector<Index>& qs) {
    return complete_sweep(file, {.orders = {10}, .ps = ps, .qs = qs}, 8, false).grids;
  };
  CHECK(grids({}, {1, 2}, {3, 4}) == Grids{{1, 3}, {2, 4}});
  CHECK(grids({}, {1}, {3, 4}) == Grids{{1, 3}, {1, 4}});
  CHECK(grids({}, {1, 2}, {}) == Grids{{1, 8}, {2, 4}});
  CHECK(grids({}, {}, {16}) == Grids{{1, 16}});
  CHECK(grids({.grids = {{2, 3, Mapping::ColumnMajor}}}, {1}, {}) == Grids{{1, 3, Mapping::ColumnMajor}});
  CHECK(input_error_of([&] { grids({}, {1, 2}, {1, 2, 3}); }).contains("do not pair"));
}

TEST_CASE("the ranks of a node draw on its memory together") {
  // 74.5 GiB: too much for one node of 64, though each rank's quarter is not.
  Problem problem{.n = 100'000, .nb = 256, .grid = {2, 2}};
  CHECK_FALSE(MemoryBudget(cluster(2, 2, 0), {}).shortfall(problem));

  const MemoryBudget budget(cluster(1, 4, 0), {});
  const Shortfall shortfall = budget.shortfall(problem).value();
  CHECK(shortfall.needed >= 8 * problem.n * problem.n);
  CHECK(shortfall.available == 64 * kGiB);
  CHECK(shortfall.of == "host memory on node0");

  problem.n = budget.largest_order(problem).value();
  CHECK(problem.n > 85'000);
  CHECK_FALSE(budget.shortfall(problem));
  ++problem.n;
  CHECK(budget.shortfall(problem));
}

TEST_CASE("a rank may use the memory of those that sit out") {
  const Problem problem{.n = 80'000, .nb = 256};
  const MemoryBudget budget(cluster(1, 4, 0), {});
  CHECK_FALSE(budget.shortfall(problem));
  CHECK(budget.sharing(problem, 0).budget.host >= 8 * problem.n * problem.n);
}

TEST_CASE("ranks that share a GPU divide it, within the caps") {
  CHECK(MemoryBudget(cluster(2, 4, 4), {}).fair_share(5).gpu == 16 * kGiB);
  CHECK(MemoryBudget(cluster(2, 4, 2), {}).fair_share(5).gpu == 8 * kGiB);
  const MemoryBudget capped(cluster(1, 1, 1), {.caps = {kUnlimited, 1000}});
  CHECK(capped.fair_share(0).gpu == 1000);
  CHECK(capped.shortfall({.n = 5000, .nb = 256}).value().of.contains("--gpu-memory"));
}

}  // namespace
}  // namespace tandem::test
