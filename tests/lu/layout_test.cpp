#include <random>

#include "lu/buffers.hpp"
#include "support/catch.hpp"

namespace tandem {
namespace {

constexpr Index kGiB = Index{1} << 30;

}  // namespace

TEST_CASE("Steps cover the columns, and none is wider than the first", "[unit]") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const Tuning tuning = Tuning::of(trial % 2 == 0);
    const Problem problem{.n = static_cast<Index>(random() % 200000),
                          .nb = static_cast<Index>(1 + random() % (trial % 3 == 0 ? 50 : 7000)),
                          .grid = {1, static_cast<int>(1 + random() % 4)}};
    const Steps steps(problem, tuning, tuning.widest_step);
    Index widest = 0;
    Range step = steps.starting_at(0);
    for (; !step.empty(); step = steps.starting_at(step.end)) widest = std::max(widest, step.size());
    REQUIRE(step.begin == problem.n);
    REQUIRE(widest == steps.widest());
  }
}

TEST_CASE("Steps merge small blocks and split large ones", "[unit]") {
  CHECK(widest_step({200000, 256, {2, 4}}, true) == 2048);
  CHECK(widest_step({200000, 384, {2, 4}}, true) == 1920);
  CHECK(widest_step({200000, 4096, {2, 4}}, true) == 2048);
  CHECK(widest_step({20000, 192, {1, 2}}, false) == 192);
  CHECK(widest_step({30, 2, {2, 2}}, false) == 2);
}

TEST_CASE("A panel's owner has some of its columns, and no process column gets far ahead in turns",
          "[unit]") {
  constexpr Index kNb = 16;
  constexpr Index kSteps = 200;
  const int processes = GENERATE(1, 2, 3, 4, 6, 8);
  for (Index width = kNb; width <= 12 * kNb; ++width) {
    PanelTurns dealer({kNb, processes});
    std::vector<int> turns(processes);
    bool owns_columns = true;
    int widest_gap = 0;
    for (const Range step : Range{0, kSteps * width}.pieces(width)) {
      const int owner = dealer.take(step);
      owns_columns &= !Axis{kNb, processes, owner}.local_of_global(step).empty();
      ++turns.at(owner);
      widest_gap = std::max(widest_gap, std::ranges::max(turns) - std::ranges::min(turns));
    }
    INFO(processes << " process columns, steps of " << width);
    REQUIRE(owns_columns);
    REQUIRE(widest_gap <= 2);
  }
}

TEST_CASE("Chunks are cut at fixed columns, and b joins the last", "[unit]") {
  CHECK(cut_in_chunks({100, 1025}, 300) ==
        std::vector<Range>{{100, 256}, {256, 512}, {512, 768}, {768, 1025}});
  CHECK(cut_in_chunks({5, 5}, 256).empty());
}

TEST_CASE("Memory is the matrix and a few panels, in 64 bits", "[unit]") {
  const Problem problem{.n = 98304, .nb = 2048};
  const Index matrix = Index{8} * 98304 * 98304;
  for (const bool on_gpu : {false, true}) {
    const Memory memory = memory_needed(problem, 0, on_gpu, {});
    CHECK((on_gpu ? memory.gpu : memory.host) > matrix);
    CHECK(memory.gpu + memory.host < matrix + Index{8} * 98304 * 2048 * 4);
  }
  CHECK(memory_needed(problem, 1, true, {}).gpu == 0);
  CHECK(
      memory_needed({.n = kMaxOrder, .nb = kMaxOrder, .algorithm = {.update_depth = kMaxOrder}}, 0, false, {})
          .host > kUnlimited / 4);
}

TEST_CASE("What the GPU cannot hold goes to the host, and little more", "[unit]") {
  for (const Index n : {50000, 65536, 131072, 300000}) {
    for (const Index budget : {4 * kGiB, 16 * kGiB}) {
      INFO("n " << n << " budget " << budget / kGiB);
      const Memory memory = memory_needed({.n = n, .nb = 512}, 0, true, {.budget = {kUnlimited, budget}});
      CHECK(memory.gpu <= budget);
      CHECK(memory.gpu > budget / 10 * 9);
      CHECK(memory.host < 8 * n * n);
      CHECK(memory.host + memory.gpu > 8 * n * n);
    }
  }
}

TEST_CASE("A spare panel is taken only where it is small and there is room", "[unit]") {
  const auto layout_within = [](Index n, Index budget) {
    LayoutPlanner planner{{.n = n, .nb = 1024}, {}, Tuning::of(true), true, {.budget = {kUnlimited, budget}}};
    planner.agree();
    return planner.plan(0);
  };
  const Layout roomy = layout_within(20000, kUnlimited);
  const Layout tight = layout_within(20000, bytes_needed(roomy).gpu - 1);
  CHECK(roomy.panel_slots() == 3);
  CHECK(tight.panel_slots() == 2);
  CHECK_FALSE(tight.streams());
  CHECK(layout_within(60000, kUnlimited).panel_slots() == 2);
}

TEST_CASE("A measured share yields to the host's budget, and a fixed one does not", "[unit]") {
  LayoutPlanner planner{
      {.n = 40000, .nb = 2048}, {}, Tuning::of(true), true, {.budget = {2 * kGiB, kUnlimited}}};
  planner.agree();
  const Layout measured = planner.plan(0.5);
  CHECK(measured.cpu_cols > 0);
  CHECK(bytes_needed(measured).host <= 2 * kGiB);
  planner.sharing.cpu_share = 0.5;
  CHECK(planner.plan(0).cpu_cols >= 20000);
}

}  // namespace tandem
