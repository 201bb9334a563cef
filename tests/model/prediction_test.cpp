#include "model/prediction.hpp"

#include "model/made_up.hpp"
#include "model/traffic.hpp"
#include "model/units.hpp"
#include "support/catch.hpp"

namespace tandem::model {
namespace {

constexpr Index kOrder = 65536;
constexpr Index kWidth = 512;
constexpr double kN = real(kOrder);
constexpr double kIdealSeconds = credited_flops(kOrder) / (kGflops * kGiga);
constexpr Sharing kGpuOnly{.cpu_share = 0};

Problem problem_on(int p, int q, Index lookahead = 1) {
  return {kOrder, kWidth, {p, q}, {.lookahead = lookahead, .update_depth = kWidth}};
}

Approx near(double value) { return Approx(value).epsilon(0.03); }

}  // namespace

TEST_CASE("With only DGEMM to pay for, the ranks divide its flops") {
  const Grid grid = GENERATE(Grid{1, 1}, Grid{1, 2}, Grid{2, 1}, Grid{2, 2});
  const Prediction time = predict(problem_on(grid.p, grid.q, GENERATE(0, 1, 2)), kGpuOnly, ideal_gpu());
  CHECK(time.seconds() == near(kIdealSeconds / (grid.p * grid.q)));
}

TEST_CASE("A slice has the flops of its whole steps") {
  const double seconds = predict(problem_on(1, 1), kGpuOnly, ideal_gpu(), kOrder / 2 - kWidth + 1).seconds();
  CHECK(seconds == near(kIdealSeconds * 7 / 8));
}

TEST_CASE("Friction is paid for each column that is eliminated, by the kind of grid") {
  Figures figures = ideal_gpu();
  figures.friction = {.one_row = 1e6, .several_rows = 2e6};
  CHECK(predict(problem_on(1, 2), kGpuOnly, figures).panel == near(kN));
  CHECK(predict(problem_on(2, 1), kGpuOnly, figures, kOrder / 4).panel == near(kN / 2));
  figures.always_exchanges = true;
  CHECK(predict(problem_on(1, 2), kGpuOnly, figures).panel == near(2 * kN));
}

TEST_CASE("A strong GPU gathers its short panels, and only half as tall ones through the host") {
  Figures figures = ideal_gpu();
  figures.shared_panel = urgent(1e6, 1e6, 0);
  const auto seconds = [&] { return predict(problem_on(2, 1), kGpuOnly, figures).seconds(); };
  CHECK(seconds() == near(kN));
  figures.update_gflops = constant(50 * kGflops);
  CHECK(seconds() == near(kIdealSeconds / 100));
  figures.network.direct = false;
  CHECK(seconds() == near(kN / 2));
}

TEST_CASE("Look-ahead hides a panel's latency, but not what it takes from the update") {
  constexpr double kAllPanels = kN * 10 * kMicro;
  Figures figures = ideal_gpu();
  figures.panel = urgent(10, 20, 0);
  CHECK(predict(problem_on(1, 1, 0), kGpuOnly, figures).panel == Approx(kAllPanels));
  CHECK(predict(problem_on(1, 1), kGpuOnly, figures).panel < kAllPanels / 10);

  figures.panel = urgent(10, 10, 10);
  CHECK(predict(problem_on(1, 1), kGpuOnly, figures).panel == near(kAllPanels));
}

TEST_CASE("Panels that outlast every update set the time, on any number of process columns") {
  Figures figures = ideal_gpu();
  figures.panel = urgent(1e6, 1e6, 0);
  CHECK(predict(problem_on(1, GENERATE(1, 4)), kGpuOnly, figures).seconds() == near(kN));
}

TEST_CASE("A fast link hides behind the update, and a slow one takes as long as its bytes") {
  // Along the row every panel crosses once. Along the column it is 1.25 times U, whose area is the same.
  const auto [grid, triangles] = GENERATE(std::pair{Grid{1, 2}, 1.0}, std::pair{Grid{2, 1}, 1.25});
  const double traffic = gigabytes(triangles * kN * kN / 2);
  Figures figures = ideal_gpu();

  figures.network.gb_per_s = traffic / (kIdealSeconds / 20);
  CHECK(predict(problem_on(grid.p, grid.q), kGpuOnly, figures).communication < kIdealSeconds / 200);

  figures.network.gb_per_s = traffic / (1000 * kIdealSeconds);
  CHECK(predict(problem_on(grid.p, grid.q), kGpuOnly, figures).communication ==
        Approx(1000 * kIdealSeconds).epsilon(0.05));
}

TEST_CASE("The exchange of an update's only chunk hides behind nothing") {
  constexpr Index kOneChunk = 2000;
  const double on_link = credited_flops(kOneChunk) / (kGflops * kGiga) / 100;
  Figures figures = ideal_gpu();
  figures.network.gb_per_s = gigabytes(1.25 * real(kOneChunk * kOneChunk) / 2) / on_link;
  const Problem problem{kOneChunk, 32, {2, 1}, {.update_depth = 32}};
  CHECK(predict(problem, kGpuOnly, figures).communication > 0.9 * on_link);
}

TEST_CASE("Every column costs log2(P) latencies") {
  Figures figures = ideal_gpu();
  figures.network.latency_us = 1e6;
  const auto [p, rounds] = GENERATE(std::pair{2, 1}, std::pair{4, 2});
  const double seconds = predict(problem_on(p, 1), kGpuOnly, figures).communication;
  CHECK(seconds > rounds * kN);
  CHECK(seconds < 1.1 * rounds * kN);
}

TEST_CASE("The broadcast variants differ in who gets the panel when") {
  Figures figures = ideal_gpu();
  figures.network.gb_per_s = 1;
  const auto in_panels = [&](Broadcast variant) {
    Problem problem = problem_on(1, 8);
    problem.algorithm.broadcast = variant;
    const Layout layout(problem, {}, Tuning::of(true), true, kWidth);
    const Arrivals arrivals = Traffic(layout, figures).broadcast(kWidth, kOrder - kWidth);
    return Arrivals{arrivals.next / arrivals.link, arrivals.last / arrivals.link};
  };
  constexpr double kPiece = 1.0 / 17;
  CHECK(in_panels(Broadcast::Ring).next == near(1));
  CHECK(in_panels(Broadcast::Ring).last == near(1 + 6 * kPiece));
  CHECK(in_panels(Broadcast::RingModified).next == near(1));
  CHECK(in_panels(Broadcast::RingModified).last == near(2 + 5 * kPiece));
  CHECK(in_panels(Broadcast::TwoRings).next == near(2 - kPiece));
  CHECK(in_panels(Broadcast::Long).next == near(2 * 7.0 / 8));
  CHECK(in_panels(Broadcast::LongModified).next == near(1));
}

TEST_CASE("A merged panel's owner gathers the columns that it lacks") {
  Figures figures = ideal_gpu();
  figures.network.gb_per_s = 1;
  const Layout layout(problem_on(1, 4), {}, Tuning::of(true), true, kWidth);
  const Traffic traffic(layout, figures);
  CHECK(traffic.gather({0, kWidth}, kOrder - kWidth) == 0);
  CHECK(traffic.gather({0, 2 * kWidth}, kOrder - 2 * kWidth) == Approx(gigabytes(kWidth * kN)));
  CHECK(traffic.gather({0, 4 * kWidth}, kOrder - 4 * kWidth) == Approx(gigabytes(3 * kWidth * kN)));
}

TEST_CASE("The cores add their rate when balanced, and hold the GPU up when given too much") {
  CHECK(predict(problem_on(1, 1), {}, ideal_gpu()).seconds() == near(kIdealSeconds / 1.5));
  CHECK(predict(problem_on(1, 1), {.cpu_share = 0.75}, ideal_gpu()).seconds() ==
        near(kIdealSeconds * 0.75 * 2));
}

TEST_CASE("Streaming hides while the link keeps up with the update") {
  const Sharing small_gpu{.budget = {kUnlimited, kOrder * kOrder * 2}, .cpu_share = 0};
  const double keeps_up = 4 * kGflops / kWidth;
  const auto streaming = [&](const Sharing& sharing, double gb_per_s) {
    Figures figures = ideal_gpu();
    figures.host_link.duplex_gb_per_s = gb_per_s;
    return predict(problem_on(1, 1), sharing, figures).streaming;
  };
  CHECK(streaming(small_gpu, keeps_up) == 0);
  CHECK(streaming(small_gpu, keeps_up / 4) > kIdealSeconds);
  CHECK(streaming(small_gpu, keeps_up / 4) < 3 * kIdealSeconds);
  CHECK(streaming(kGpuOnly, keeps_up / 4) == 0);
}

TEST_CASE("A worse figure costs time, for any shape of problem") {
  Figures good = ideal_gpu();
  good.panel = good.shared_panel = urgent(2, 4, 1);
  good.prepare = urgent(1, 2, 1);
  good.network = {2, 20, false};
  good.host_link = {5, 50, 40};
  const Problem problem{
      GENERATE(Index{1000}, 30000), GENERATE(Index{7}, 384, 4096), {GENERATE(2, 3), GENERATE(1, 5)}};
  const auto seconds_with = [&](void (*worsen)(Figures&)) {
    Figures figures = good;
    worsen(figures);
    return predict(problem, kGpuOnly, figures).seconds();
  };
  const double least = predict(problem, kGpuOnly, good).seconds();
  CHECK(seconds_with([](Figures& f) { f.update_gflops = constant(kGflops / 2); }) >= least);
  CHECK(seconds_with([](Figures& f) { f.shared_panel = urgent(4, 8, 2); }) > least);
  CHECK(seconds_with([](Figures& f) { f.network.gb_per_s = 1; }) > least);
  CHECK(seconds_with([](Figures& f) { f.network.latency_us = 20; }) > least);
  CHECK(seconds_with([](Figures& f) { f.host_link.latency_us = 50; }) > least);
}

TEST_CASE("An empty problem takes no time, and a grid needs a network") {
  Figures figures = ideal_gpu();
  figures.network = {};
  CHECK(predict({}, {}, figures).seconds() == 0);
  CHECK(predict(problem_on(1, 1), kGpuOnly, figures).seconds() == near(kIdealSeconds));
  CHECK_THROWS_AS(predict(problem_on(1, 2), kGpuOnly, figures), std::invalid_argument);
}

}  // namespace tandem::model
