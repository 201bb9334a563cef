// From the readings that a Meter took to the figures for a stretch of time.
#pragma once

#include <span>

#include "formats/telemetry.hpp"
#include "machine/nvml.hpp"

namespace tandem::machine {

/// In seconds. Readings of power are moments, or means that lag by up to a second, so it takes many to match
/// a counter of energy.
inline constexpr double kShortestWithoutCounter = 10;

struct Sample {
  double time = 0;  ///< in seconds, on any steady clock
  std::optional<double> cpu_joules;
  std::optional<double> dram_joules;
  GpuLoad gpu;
  EccCounts ecc;  ///< in some samples only
};

/// `samples` are in the order of time, with one at or before `begin` and one at or after `end`. Leaves the
/// power limit empty.
RankTelemetry summarise(std::span<const Sample> samples, double begin, double end);

/// Adds `seconds` to each slowdown that `now` shows.
void add_slowdowns(GpuHealth& health, const GpuLoad& before, const GpuLoad& now, double seconds);

void set_new_errors(GpuHealth& health, const EccCounts& before, const EccCounts& now);

}  // namespace tandem::machine
