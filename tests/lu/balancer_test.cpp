#include "lu/balancer.hpp"

#include "support/catch.hpp"

namespace tandem {
namespace {

constexpr Range kColumns{0, 40000};
constexpr double kColumnFlops = 2.0 * 40000 * 2048;

// Runs one update on processors of the given GFLOP/s. Returns the cores' time over the GPU's.
double step(Balancer& balancer, double gpu, double cpu) {
  const Index border = balancer.border(kColumns, kColumnFlops);
  const auto effort = [](Index columns, double rate) {
    const double flops = kColumnFlops * static_cast<double>(columns);
    return Effort{flops, flops / rate / 1e9};
  };
  const Effort on_gpu = effort(border, gpu);
  const Effort on_cpu = effort(kColumns.end - border, cpu);
  balancer.observe(on_gpu, on_cpu);
  return on_cpu.seconds / on_gpu.seconds;
}

double after_steps(Balancer& balancer, int count, double gpu, double cpu) {
  for (int i = 0; i < count; ++i) step(balancer, gpu, cpu);
  return step(balancer, gpu, cpu);
}

}  // namespace

TEST_CASE("Cores without a backlog end about when the GPU does, at any ratio of speeds", "[unit]") {
  for (const double gpu : {250.0, 3800.0, 25000.0}) {
    Balancer balancer({gpu, 800}, std::nullopt, Tuning::of(true));
    CHECK(balancer.border(kColumns, kColumnFlops) % 128 == 0);
    const double ratio = step(balancer, gpu, 800);
    CHECK(ratio < 1.07);
    CHECK(ratio > 0.9);
  }
}

TEST_CASE("The share follows a change of load both ways within a few updates", "[unit]") {
  Balancer balancer({3800, 800}, std::nullopt, Tuning::of(true));
  CHECK(after_steps(balancer, 3, 3800, 400) == Approx(1.04).margin(0.06));
  CHECK(after_steps(balancer, 3, 3800, 800) == Approx(1.04).margin(0.06));
  CHECK(after_steps(balancer, 5, 1900, 800) == Approx(1.04).margin(0.06));
}

TEST_CASE("Cores that start every update late settle at a lag that needs no take-over", "[unit]") {
  constexpr double kGpu = 3800e9;
  constexpr double kCpu = 800e9;
  Balancer balancer({kGpu / 1e9, kCpu / 1e9}, std::nullopt, Tuning::of(true));
  Index border = balancer.border(kColumns, kColumnFlops);
  double backlog = 0;
  for (int update = 0; update < 30; ++update) {
    const Index next = balancer.border(kColumns, kColumnFlops);
    const double seconds = kColumnFlops * static_cast<double>(border) / kGpu;
    backlog += kColumnFlops * static_cast<double>(kColumns.end - border) - 0.9 * seconds * kCpu;
    CHECK(backlog > 0);
    CHECK(backlog < balancer.tolerable_backlog(kColumnFlops * static_cast<double>(next)));
    balancer.set_backlog(backlog);
    border = next;
  }
}

TEST_CASE("Cores that have only just started do not count as slow", "[unit]") {
  Balancer balancer({3800, 800}, std::nullopt, Tuning::of(true));
  const double before = balancer.share();
  balancer.observe({3800e9, 1}, {0, 0.1});
  CHECK(balancer.share() == Approx(before));
  balancer.observe({3800e9, 1}, {0, 0.9});
  CHECK(balancer.share() < before / 2);
}

TEST_CASE("A share of zero recovers", "[unit]") {
  Balancer balancer({54000, 800}, std::nullopt, Tuning::of(true));
  while (balancer.border(kColumns, kColumnFlops) < kColumns.end) balancer.observe({}, {0, 1});
  CHECK(after_steps(balancer, 5, 54000, 800) > 0.6);
}

TEST_CASE("The cores get nothing in the tail, unless their share is fixed", "[unit]") {
  const Range tail{36000, 40000};
  const double column_flops = 2.0 * 4000 * 256;
  CHECK(Balancer({3800, 800}, std::nullopt, Tuning::of(true)).border(tail, column_flops) == tail.end);
  Balancer fixed({}, 0.25, Tuning::of(true));
  fixed.observe({1e12, 1}, {1e12, 1});
  CHECK(fixed.border(tail, column_flops) == 39040);
  CHECK(Balancer({}, 0.0, Tuning::of(true)).border(kColumns, kColumnFlops) == kColumns.end);
}

}  // namespace tandem
