#pragma once

#include <optional>

#include "tandem/problem.hpp"

namespace tandem {

struct Position {
  int row = 0;
  int col = 0;
};

/// Where `rank` sits on the grid, unless it sits out.
constexpr std::optional<Position> position_of(int rank, const Grid& grid) {
  if (rank >= Index{grid.p} * grid.q) return std::nullopt;
  if (grid.mapping == Mapping::ColumnMajor) return Position{rank % grid.p, rank / grid.p};
  return Position{rank / grid.q, rank % grid.q};
}

}  // namespace tandem
