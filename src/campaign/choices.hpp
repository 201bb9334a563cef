// Makes the sweep out of the input file, the command line and the program's own choices.
#pragma once

#include <optional>
#include <vector>

#include "formats/sweep.hpp"

namespace tandem {

/// What sizes a planned N. With both a time and a part of the memory, it stays within both.
struct Goal {
  static constexpr double kUsualSeconds = 600;
  static constexpr double kUsualMemory = 0.9;

  std::optional<double> seconds;
  std::optional<double> memory;  ///< the part of the GPUs' memory, or of the hosts' without GPUs
  bool in_host_memory = false;   ///< the GPUs are filled, and `memory` is the hosts' part on top of that

  /// There is none if only the memory is given.
  [[nodiscard]] std::optional<double> time_limit() const {
    return memory ? seconds : seconds.value_or(kUsualSeconds);
  }
  [[nodiscard]] double memory_part() const { return memory.value_or(kUsualMemory); }
};

/// What the command line says. An empty list leaves the choice to the file, or else to the program.
struct Overrides {
  std::vector<Index> orders;
  bool quick = false;        ///< -N quick
  std::optional<Goal> goal;  ///< -N auto or -N 80%
  std::vector<Index> block_sizes;
  bool plans_block_size = false;  ///< --nb auto
  std::vector<Index> ps;
  std::vector<Index> qs;
  std::optional<double> threshold;
  Index update_depth = 0;

  /// If so, `orders` holds a single N, to be replaced.
  [[nodiscard]] bool chooses_order() const { return quick || goal; }
  [[nodiscard]] bool needs_model() const { return goal || plans_block_size; }
};

/// The grid of all `ranks` that is nearest to square, with P <= Q.
Grid squarest_grid(int ranks);

/// `sweep`, from a file or empty, with the overrides applied and a choice made for the grids and NBs if
/// it still has none. Throws InputError if the Ps and Qs do not pair up or there are too many tests.
Sweep complete_sweep(Sweep sweep, const Overrides& overrides, int ranks, bool on_gpu);

/// Throws InputError if a grid needs more than `ranks`.
void require_ranks(const Sweep& sweep, int ranks);

}  // namespace tandem
