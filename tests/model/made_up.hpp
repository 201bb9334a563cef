// Figures whose predictions can be worked out by hand.
#pragma once

#include "model/figures.hpp"

namespace tandem::model {

inline constexpr double kEndless = 1e12;  // a rate that takes no time
inline constexpr double kGflops = 1000;

inline Table constant(double value) { return {{1}, {1}, {{value}}}; }

/// In microseconds per column.
inline UrgentWork urgent(double alone, double beside, double taken) {
  return {constant(alone), constant(beside), constant(taken)};
}

/// Only DGEMM takes time.
inline Figures ideal_gpu() {
  return {.on_gpu = true,
          .update_gflops = constant(kGflops),
          .panel = urgent(0, 0, 0),
          .prepare = urgent(0, 0, 0),
          .memory_gb_per_s = kEndless,
          .network = {.gb_per_s = kEndless, .direct = true},
          .shared_panel = urgent(0, 0, 0),
          .host_link = {0, kEndless, kEndless},
          .cores_gflops = kGflops / 2,
          .gpu_bytes = Index{1} << 40};
}

}  // namespace tandem::model
