// All the memory of a solve, cut from two allocations before the clock starts. The code that cuts it
// also counts it, so the estimate cannot drift from the use.
#pragma once

#include <array>

#include "engine/view.hpp"
#include "lu/layout.hpp"

namespace tandem {

/// Elements in the longest cache line: the GPU's and POWER's.
inline constexpr Index kAlignment = 16;
inline constexpr Index kMostPadding = 2 * kAlignment;

/// A leading dimension: aligned, and no multiple of a large power of two, which would put all rows in
/// the same cache sets.
constexpr Index padded(Index extent) {
  const Index aligned = round_up(extent, kAlignment);
  return aligned % 256 == 0 ? aligned + kAlignment : aligned;
}

/// Hands out parts of one allocation, or only counts them if it has none.
class Arena {
 public:
  Arena(double* base, Space space) : base_(base), space_(space) {}

  /// `cols` consecutive vectors of at least `rows`, each aligned.
  View vectors(Index rows, Index cols = 1);
  View row_major(Index rows, Index cols);

  [[nodiscard]] Index used() const { return used_; }
  /// What has been handed out so far.
  [[nodiscard]] View all() const { return View::vector(base_, used_, space_); }

 private:
  double* base_;
  Space space_;
  Index used_ = 0;
};

/// For exchanging the rows of one chunk.
struct ExchangeBuffers {
  View pivots;  ///< first my pivot rows, then the solved pieces of U
  View stacked;
  View leaving;
  View arriving;
};

/// Vectors, for Request::locates_faults.
struct ChecksumBuffers {
  View sums;  ///< one for each local column
  View differences;
  View on_host;
  View of_l;  ///< a column for each open panel
  View ones;
  View minus_ones;
};

struct Buffers {
  /// `engine` is in the engine's own memory; `host` is host memory that it can reach.
  Buffers(const Layout& layout, Arena& engine, Arena& host);

  View panels;  ///< a column for each open panel
  View u;       ///< the current U block of every local column
  View record;  ///< for each global row: where its pivot row came from, and the pivot

  // Where pivots and rows cross ranks.
  View top_block;
  View row_lists;  ///< a column for each open panel
  View host_row_lists;
  std::array<ExchangeBuffers, 2> exchange;  ///< for the look-ahead, and for the rest
  View host_leaf;
  View host_partners;
  View host_pivot_rows;  ///< two columns: mine and a peer's
  View whole_panel;
  View panel_parts;  ///< the other ranks'

  // Beside a GPU.
  View host_l;
  View host_u;
  View host_origins;
  View host_pulled;   ///< the pivot rows of one chunk
  View stream_tiles;  ///< a column each
  View take_over_tile;
  View host_x;  ///< for the back-solve of streamed columns
  View host_sums;

  // For the back-solve and the check.
  View row_vectors;
  View col_vectors;
  View partial_sums;
  View minus_ones;

  ChecksumBuffers checksums;

  View encoded_l21;
  View emulation_scratch;  ///< a column for each queue

  /// Everything above, which is touched before the clock starts.
  std::array<View, 2> workspace;

  View device_matrix;
  View host_matrix;
};

/// In elements of the two arenas.
struct ArenaSizes {
  Index engine = 0;
  Index host = 0;
};

ArenaSizes arena_sizes(const Layout& layout);
Memory bytes_needed(const Layout& layout);

}  // namespace tandem
