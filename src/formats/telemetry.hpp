// What the sensors said. Whatever was not measured is empty, which is not the same as 0.
#pragma once

#include <optional>
#include <vector>

#include "tandem/index.hpp"

namespace tandem {

/// Sensors update every 20 to 100 ms or slower, so a shorter test has no telemetry.
inline constexpr double kShortestMeteredSeconds = 2;

/// What went wrong with a GPU, or held it back, in some stretch of time.
struct GpuHealth {
  std::optional<Index> ecc_corrected;  ///< new errors
  std::optional<Index> ecc_uncorrected;
  std::optional<double> thermal_slowdown_seconds;
  std::optional<double> hardware_slowdown_seconds;  ///< by the board: overheating, or the power brake
  std::optional<double> power_cap_seconds;          ///< at the power limit, as is normal under load
};

/// One rank's sensors during a timed part. Ranks that share a GPU each have all of its figures.
struct RankTelemetry {
  std::optional<double> gpu_watts;  ///< mean
  std::optional<double> gpu_peak_watts;
  std::optional<double> gpu_limit_watts;
  std::optional<double> gpu_mhz;  ///< mean
  std::optional<double> gpu_lowest_mhz;
  std::optional<double> gpu_celsius;  ///< highest
  GpuHealth health;

  /// Means for the whole node, on its first rank only.
  std::optional<double> cpu_watts;
  std::optional<double> dram_watts;
};

/// The mean power of the parts that a test ran on, each counted once. A kind of part is left out unless all
/// of that kind were metered.
struct Power {
  std::optional<double> gpu_watts;
  std::optional<double> cpu_watts;
  std::optional<double> dram_watts;
  /// The sum of those. Empty unless they include what did the work: the GPUs, or in a CPU run the CPUs.
  std::optional<double> watts;
};

struct Telemetry {
  Power power;                        ///< the same on every rank
  std::vector<RankTelemetry> ranks;   ///< of the grid; on rank 0 only
  std::vector<RankTelemetry> series;  ///< rank 0's own, in equal parts of the timed part; on rank 0 only
};

}  // namespace tandem
