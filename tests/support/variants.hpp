#pragma once

#include <random>

#include "tandem/problem.hpp"

namespace tandem::testing {

/// Any mixture of the parameters, with blocks and steps of up to `widest`.
inline Problem random_problem(std::mt19937& random, const Grid& grid, Index widest) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  return {.nb = 1 + below(widest),
          .grid = grid,
          .algorithm = {.pfact = static_cast<Order>(below(3)),
                        .rfact = static_cast<Order>(below(3)),
                        .nbmin = 1 + below(9),
                        .ndiv = 2 + below(3),
                        .broadcast = static_cast<Broadcast>(below(7)),
                        .lookahead = below(4),
                        .swap = static_cast<Swap>(below(3)),
                        .swap_threshold = below(40),
                        .update_depth = below(2) == 0 ? 0 : 1 + below(widest)}};
}

}  // namespace tandem::testing
