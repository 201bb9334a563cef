#include "lu/balancer.hpp"

#include <cmath>

namespace tandem {
namespace {

// The part of a step in which the cores can compute. In the rest they wait for L and U.
constexpr double kUsable = 0.97;
// How much the latest update counts. The cores' rate must follow a change of load within a few steps. The
// GPU's is steady, but each reading of it is not, since its updates overlap.
constexpr double kNewCpuWeight = 0.8;
constexpr double kNewGpuWeight = 0.4;
// The part of the GPU's next update by which the cores may lag. A take-over is slow, and delays their next
// start.
constexpr double kTolerableLag = 0.5;
// The next update is divided before the backlog is known, so taking off all of it would set the share
// swinging.
constexpr double kBacklogWeight = 0.45;
// The backlog to aim at, as a part of their share. Aiming at none would leave them idle whenever a step is
// shorter than expected.
constexpr double kWantedLag = 0.2;

}  // namespace

double Balancer::share() const {
  const double cpu = kUsable * rates_.cpu;
  return fixed_share_.value_or(cpu > 0 ? cpu / (cpu + rates_.gpu) : 0);
}

Index Balancer::border(Range cols, double flops_per_column, double other_columns) const {
  const auto count = static_cast<double>(cols.size());
  const bool in_tail =
      count * flops_per_column < tuning_.shortest_shared_update * (rates_.gpu + rates_.cpu) * 1e9;
  if (in_tail && !is_fixed()) return cols.end;
  double wanted = share() * count;
  if (!is_fixed()) {
    wanted += share() * other_columns;
    // A column that the cores lose also makes the GPU's step longer.
    wanted +=
        kBacklogWeight * (1 - share()) * (kWantedLag * wanted - backlog_ / std::max(flops_per_column, 1.0));
  }
  const Index border =
      round_up(cols.end - std::clamp<Index>(std::llround(wanted), 0, cols.size()), tuning_.split_unit);
  return cols.end - border < tuning_.split_unit ? cols.end : border;
}

double Balancer::tolerable_backlog(double next_flops) const {
  return kTolerableLag * next_flops * rates_.cpu / rates_.gpu;
}

void Balancer::observe(const Effort& gpu, const Effort& cpu) {
  if (is_fixed()) return;
  // By time, since what one reading misses is in the next.
  if (gpu.flops > 0 && gpu.seconds > 0)
    rates_.gpu = 1 / std::lerp(1 / rates_.gpu, 1 / gpu.gflops(), kNewGpuWeight);
  if (cpu.seconds > 0) {
    const bool only_just_started = cpu.flops == 0 && cpu.seconds < gpu.seconds / 2;
    if (!only_just_started) rates_.cpu = std::lerp(rates_.cpu, cpu.gflops(), kNewCpuWeight);
  } else if (rates_.cpu < first_.cpu) {
    // Cores without work cannot show that they are free again, so the estimate climbs until they get some.
    rates_.cpu = std::min(first_.cpu, std::max(2 * rates_.cpu, first_.cpu / 16));
  }
}

}  // namespace tandem
