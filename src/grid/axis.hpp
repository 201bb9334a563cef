// Block-cyclic arithmetic. Also compiled as CUDA C++17.
#pragma once

#include <vector>

#include "grid/range.hpp"

namespace tandem {

/// Consecutive global indices that one process owns, and so consecutive local ones.
struct Run {
  Range global;
  int owner = 0;
};

/// One dimension of the matrix, dealt out in blocks of `nb` to `processes`, as seen from process `me`.
struct Axis {
  Index nb = 1;
  int processes = 1;
  int me = 0;

  [[nodiscard]] constexpr int owner_of_global(Index global) const {
    return static_cast<int>(global / nb % processes);
  }

  /// How many of my indices lie before `global`: its local index, if it is mine.
  [[nodiscard]] constexpr Index local_of_global(Index global) const {
    const Index cycle = nb * processes;
    return global / cycle * nb + std::clamp<Index>(global % cycle - me * nb, 0, nb);
  }

  [[nodiscard]] constexpr Range local_of_global(Range global) const {
    return {local_of_global(global.begin), local_of_global(global.end)};
  }

  [[nodiscard]] constexpr Index global_of_local(Index local) const {
    return (local / nb * processes + me) * nb + local % nb;
  }

  /// The process `distance` places after me, going round.
  [[nodiscard]] constexpr int neighbour(int distance) const {
    return ((me + distance) % processes + processes) % processes;
  }

  [[nodiscard]] std::vector<Run> runs(Range global) const {
    std::vector<Run> all;
    for (Index first = global.begin; first < global.end; first = all.back().global.end) {
      const Index end = processes == 1 ? global.end : std::min(global.end, round_up(first + 1, nb));
      all.push_back({{first, end}, owner_of_global(first)});
    }
    return all;
  }

  /// The runs that I own, as global indices.
  [[nodiscard]] std::vector<Range> my_runs(Range global) const {
    std::vector<Range> mine;
    for (const Run& run : runs(global)) {
      if (run.owner == me) mine.push_back(run.global);
    }
    return mine;
  }
};

}  // namespace tandem
