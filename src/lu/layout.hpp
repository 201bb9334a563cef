// Where one rank keeps what, in numbers. Needs neither MPI nor memory.
#pragma once

#include <functional>

#include "emulation/multiplier.hpp"
#include "grid/position.hpp"
#include "lu/steps.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

struct Layout {
  /// With all columns in the engine's own memory.
  Layout(const Problem& whole, Position position, const Tuning& sizes, bool has_gpu, Index step_depth);

  Problem problem;
  Tuning tuning;
  bool on_gpu;
  Axis rows;
  Axis cols;
  Index local_rows;
  Index local_cols;  ///< with b, which is global column n

  Index depth;
  Steps steps;
  Index lookahead;

  Index device_cols;    ///< columns that the engine's memory holds at a time
  Index host_cols = 0;  ///< columns that the host holds beside a GPU
  Index cpu_cols = 0;   ///< the most of those that the cores may update
  Index stream_tile = 0;
  bool has_spare_panel = false;
  Index gathered_rows = 0;  ///< the same on all ranks

  /// True if pivots and rows cross ranks.
  [[nodiscard]] bool exchanges_rows() const { return rows.processes > 1 || tuning.always_exchanges; }
  [[nodiscard]] bool streams() const { return device_cols < local_cols; }
  /// True if the cores swap the rows of their own columns. Streaming leaves the link no turn for that copy.
  [[nodiscard]] bool cores_swap() const { return cpu_cols > 0 && !exchanges_rows() && !streams(); }
  [[nodiscard]] Index panel_slots() const {
    return std::max<Index>(lookahead, 1) + (has_spare_panel ? 2 : 1);
  }
  [[nodiscard]] Index widest_chunk() const {
    return exchanges_rows() ? tuning.widest_exchanged_chunk : tuning.widest_chunk;
  }
  [[nodiscard]] std::vector<Range> chunks_of(Range local) const;
  [[nodiscard]] bool emulates() const { return on_gpu && problem.algorithm.moduli > 0; }
  /// Two for the updates, the panel's and U's; and two more for streamed columns.
  [[nodiscard]] Index emulating_queues() const { return !emulates() ? 0 : streams() ? 6 : 4; }
  [[nodiscard]] TileShape emulated_tiles() const;
  /// The leaf's width where it is factored with other ranks.
  [[nodiscard]] Index shared_leaf_width() const {
    return std::min(on_gpu ? tuning.shared_leaf_width : problem.algorithm.nbmin, steps.widest());
  }
};

/// Fits a problem in a rank's budget.
struct LayoutPlanner {
  Problem problem;
  Position position;
  Tuning tuning;
  bool on_gpu = false;
  Sharing sharing;

  /// Settles the sizes that all ranks of a grid must share. `least` turns this rank's wish into the grid's.
  void agree(const std::function<Index(Index)>& least = std::identity());

  /// Leaves room for the cores to take `cpu_share` of the columns, or Sharing's if that is fixed. A share
  /// that is not fixed gets only what the budget allows.
  [[nodiscard]] Layout plan(double cpu_share) const;

  Index depth = 0;
  Index gathered_rows = 0;
};

}  // namespace tandem
