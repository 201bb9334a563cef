// Makes the sweep out of the input file, the command line and the program's own choices.
#pragma once

#include <optional>
#include <vector>

#include "formats/sweep.hpp"

namespace tandem {

/// What the command line says. An empty list leaves the choice to the file, or else to the program.
struct Overrides {
  std::vector<Index> orders;
  bool quick = false;  ///< -N quick; `orders` then holds a single N, to be replaced
  std::vector<Index> block_sizes;
  std::vector<Index> ps;
  std::vector<Index> qs;
  std::optional<double> threshold;
  Index update_depth = 0;
};

/// The grid of all `ranks` that is nearest to square, with P <= Q.
Grid squarest_grid(int ranks);

/// `sweep`, from a file or empty, with the overrides applied and a choice made for the grids and NBs if
/// it still has none. Throws InputError if the Ps and Qs do not pair up or there are too many tests.
Sweep complete_sweep(Sweep sweep, const Overrides& overrides, int ranks, bool on_gpu);

/// Throws InputError if a grid needs more than `ranks`.
void require_ranks(const Sweep& sweep, int ranks);

}  // namespace tandem
