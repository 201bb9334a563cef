#pragma once

#include <algorithm>

#include "lu/tuning.hpp"
#include "tandem/problem.hpp"

namespace tandem {

/// The longest that a healthy job may go without progress that the driver can see.
struct QuietSeconds {
  double setup = 0;
  double step = 0;
};

/// The driver sees the cores at work, but not a GPU's kernels, a message on its way or memory being pinned.
/// Those are taken to be far slower than on any working machine. `gpu_gflops` is 0 on CPUs.
inline QuietSeconds quiet_seconds(const Problem& problem, const Tuning& tuning, double gpu_gflops) {
  constexpr double kGpuSlowdown = 10;
  constexpr double kSentBytesPerSecond = 10e6;
  constexpr double kPinnedBytesPerSecond = 200e6;

  const auto n = static_cast<double>(problem.n);
  const double elements = n * n / problem.grid.p / problem.grid.q;
  const Index emulated = problem.algorithm.moduli > 0 ? tuning.widest_emulated_step : 0;
  const Index widest =
      std::max({tuning.widest_step, tuning.widest_streamed_step, emulated, problem.algorithm.update_depth});
  const auto depth = static_cast<double>(std::min(widest, problem.n));
  const double update = gpu_gflops > 0 ? kGpuSlowdown * 2e-9 * elements * depth / gpu_gflops : 0;
  const double step = update + sizeof(double) * n / problem.grid.p * depth / kSentBytesPerSecond;
  return {.setup = step + sizeof(double) * elements / kPinnedBytesPerSecond, .step = step};
}

}  // namespace tandem
