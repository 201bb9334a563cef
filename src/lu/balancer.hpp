// How many columns of a trailing update the cores take beside a GPU. A policy only: it measures nothing.
#pragma once

#include <optional>

#include "grid/range.hpp"
#include "lu/tuning.hpp"
#include "tandem/solver.hpp"

namespace tandem {

/// What one side did in one update. With no flops it had no part.
struct Effort {
  double flops = 0;
  double seconds = 0;

  [[nodiscard]] double gflops() const { return seconds > 0 ? flops / seconds / 1e9 : 0; }
};

class Balancer {
 public:
  /// Starts from `rates`, unless the share is fixed.
  Balancer(const Rates& rates, std::optional<double> fixed_share, const Tuning& tuning)
      : first_(rates), rates_(rates), fixed_share_(fixed_share), tuning_(tuning) {}

  [[nodiscard]] bool is_fixed() const { return fixed_share_.has_value(); }

  /// The share at which both sides end together, erring toward the GPU.
  [[nodiscard]] double share() const;

  /// The first of `cols` that the cores update; cols.end if they get none. The GPU also has the panel and
  /// the solve for U, which cost as much as `other_columns`.
  [[nodiscard]] Index border(Range cols, double flops_per_column, double other_columns = 0) const;

  /// The GPU's effort includes that other work. `cpu.seconds` without `cpu.flops` means that the cores
  /// worked, and finished nothing.
  void observe(const Effort& gpu, const Effort& cpu);

  /// The flops that the cores may have left of an update when the GPU ends its part, and turns to one of
  /// `next_flops`. It needs their columns only at the end of that.
  [[nodiscard]] double tolerable_backlog(double next_flops) const;
  /// What they do have left, which their next share steers toward a small part of a step.
  void set_backlog(double flops) { backlog_ = flops; }

 private:
  Rates first_;
  Rates rates_;
  std::optional<double> fixed_share_;
  Tuning tuning_;
  double backlog_ = 0;
};

}  // namespace tandem
