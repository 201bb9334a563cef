#include <random>

#include "campaign/memory_budget.hpp"
#include "formats/text_checks.hpp"
#include "model/nominal.hpp"
#include "support/catch.hpp"
#include "tuning/planned_sweep.hpp"
#include "tuning/targets.hpp"

namespace tandem::tuning {
namespace {

using test::input_error_of;
using test::kGiB;

double matrix_bytes(const Plan& plan) { return 8.0 * static_cast<double>(plan.problem.n * plan.problem.n); }

TEST_CASE("by default a plan is the largest that ends within ten minutes") {
  const Plan plan = make_plan(cluster_target(1, 2, 0), {});
  CHECK(plan.bound == Bound::Time);
  CHECK(plan.seconds < 600);
  CHECK(plan.seconds > 520);
  CHECK(plan.gflops() < 200);
  CHECK(plan.gflops() > 160);
  CHECK(plan.problem.n % plan.problem.nb == 0);
  CHECK(grid_size(plan.problem.grid) == 2);
}

TEST_CASE("memory alone sets no time limit, and with a time the tighter one counts") {
  const Target target = cluster_target(1, 2, 0);
  const Plan plan = make_plan(target, {.goal = {.memory = 0.8}});
  CHECK(plan.bound == Bound::Memory);
  CHECK(plan.seconds > 600);
  CHECK(matrix_bytes(plan) / (64 * kGiB) == Approx(0.78).margin(0.02));
  CHECK(make_plan(target, {.goal = {10, 0.8}}).bound == Bound::Time);
  CHECK(make_plan(target, {.goal = {1e5, 0.8}}).problem.n == plan.problem.n);
}

TEST_CASE("with GPUs the part is of their memory, unless the host's is asked for") {
  const Target target = cluster_target(1, 2, 2);
  const Plan resident = make_plan(target, {.goal = {.memory = 0.9}});
  CHECK(resident.memory.gpu <= 16 * kGiB * 9 / 10);
  CHECK(matrix_bytes(resident) > 0.65 * 32 * kGiB);
  CHECK(resident.memory.host < kGiB);

  const Plan streamed = make_plan(target, {.goal = {.memory = 0.5, .in_host_memory = true}});
  CHECK(matrix_bytes(streamed) > 32 * kGiB);
  CHECK(static_cast<double>(streamed.memory.host) / (16 * kGiB) == Approx(0.9).margin(0.1));
}

TEST_CASE("a planned N fits, whatever the machine and the goal") {
  std::mt19937 random(7);
  const auto pick = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int round = 0; round < 150; ++round) {
    const int per_node = pick(1, 6);
    std::vector<RankInfo> ranks = test::cluster(pick(1, 4), per_node, pick(0, per_node));
    for (RankInfo& rank : ranks) {
      rank.node_bytes_available = kGiB / 64 * pick(32, 400);
      if (rank.has_gpu()) rank.gpu_bytes_available = kGiB / 64 * pick(64, 300);
    }
    Limits limits;
    if (pick(0, 3) == 0) limits.caps.host = kGiB / 8 * pick(1, 8);
    if (pick(0, 3) == 0) limits.cpu_share = pick(0, 3) / 10.0;
    const Goal goal{.memory = std::min(1.0, pick(5, 14) / 10.0), .in_host_memory = pick(0, 1) == 1};
    const Problem problem = make_plan(target_of(ranks, limits), {.goal = goal}).problem;
    INFO("round " << round << ", N = " << problem.n);
    REQUIRE(problem.n > 0);
    REQUIRE_FALSE(MemoryBudget(ranks, limits).shortfall(problem));
  }
}

TEST_CASE("even 100% leaves room for the system") {
  CHECK(make_plan(cluster_target(1, 1, 0), {.goal = {.memory = 1}}).memory.host < 62 * kGiB);
  // Of a T4's 16 GiB, ECC leaves 15, and the driver takes some more.
  const Target described =
      target_of({.gpu_bytes = 16 * kGiB, .figures = model::nominal_figures({.gpu = 250})});
  CHECK(make_plan(described, {.goal = {.memory = 1}}).memory.gpu < 14 * kGiB);
}

TEST_CASE("what the user settles is kept, or refused with the reason") {
  const Target target = cluster_target(2, 3, 0);
  const Problem problem = make_plan(target, {.n = 10'001, .nb = 100, .p = 3}).problem;
  CHECK(problem.n == 10'001);
  CHECK(problem.nb == 100);
  CHECK(problem.grid.q == 2);
  CHECK(input_error_of([&] { make_plan(target, {.p = 4, .q = 2}); }).contains("needs 8 ranks"));
  CHECK(
      input_error_of([&] { make_plan(target, {.n = 1'000'000}); }).contains("the largest N that does is 12"));
  CHECK(input_error_of([&] { make_plan(target, {.goal = {.memory = 1e-12}}); }).contains("no N fits"));
  CHECK(make_plan(target, {.n = 0}).gflops() == 0);  // an old file may ask for it
}

TEST_CASE("the grid follows the network") {
  Target target = cluster_target(16, 1, 0);
  target.figures.network = {.latency_us = 2000, .gb_per_s = 100};
  CHECK(make_plan(target, {.n = 50'000}).problem.grid.p == 1);
  target.figures.network = {.latency_us = 1, .gb_per_s = 0.1};
  const Grid grid = make_plan(target, {.n = 50'000}).problem.grid;
  CHECK(std::min(grid.p, grid.q) > 1);
}

TEST_CASE("process columns are kept within nodes, and a long line of ranks is avoided") {
  CHECK(candidate_grids(cluster_target(4, 4, 4), {}).front() == Grid{4, 4, Mapping::ColumnMajor});
  CHECK(candidate_grids(cluster_target(1, 4, 4), {}).front() == Grid{2, 2});
  CHECK(candidate_grids(cluster_target(7, 1, 0), {}).front() == Grid{1, 7});
  CHECK(candidate_grids(cluster_target(37, 1, 0), {}).front() == Grid{6, 6});
}

TEST_CASE("inside a run, a planned N is for the whole sweep") {
  const Target target = cluster_target(1, 2, 0);
  const Overrides automatic{.orders = {0}, .goal = Goal{}};
  const Problem alone = plan_sweep(target, {}, automatic).test(0);
  const Problem planned = make_plan(target, {}).problem;
  CHECK(alone.grid == planned.grid);
  CHECK(static_cast<double>(alone.n) == Approx(static_cast<double>(planned.n)).epsilon(0.01));

  const Sweep file{
      .orders = {1, 2}, .block_sizes = {100, 200}, .grids = {{1, 1}, {1, 2}}, .lookaheads = {0, 1}};
  const Sweep sweep = plan_sweep(target, file, automatic);
  CHECK(sweep.size() == 8);
  CHECK(sweep.block_sizes == file.block_sizes);
  CHECK(expected_seconds(target, sweep) == Approx(450).margin(150));
}

TEST_CASE("--nb auto replaces the file's NBs, and keeps its Ns") {
  const Sweep file{.orders = {500, 30'000}, .block_sizes = {1, 2, 3}, .grids = {{1, 2}}};
  const Sweep sweep = plan_sweep(cluster_target(1, 2, 0), file, {.plans_block_size = true});
  REQUIRE(sweep.size() == 2);
  CHECK(sweep.test(1).n == 30'000);
  CHECK(sweep.test(1).nb >= 128);
  CHECK(sweep.test(0).nb < sweep.test(1).nb);
}

TEST_CASE("the quick N is bounded by time and by memory") {
  const std::vector<RankInfo> ranks = test::cluster(1, 2, 0);
  const Overrides quick{.orders = {0}, .quick = true};
  CHECK(credited_flops(plan_sweep(target_of(ranks, {}), {}, quick).orders.front()) / 200e9 ==
        Approx(10).margin(2));

  const Index n = plan_sweep(target_of(ranks, {.caps = {kGiB / 4, kUnlimited}}), {}, quick).orders.front();
  CHECK(n > 4000);
  CHECK(8 * n * n <= kGiB / 4);
}

}  // namespace
}  // namespace tandem::tuning
