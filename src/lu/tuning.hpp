// The sizes at which the LU cuts its work. They affect speed and rounding only; the tests shrink them
// to reach every path with small matrices. They must be the same on every rank.
#pragma once

#include "tandem/index.hpp"

namespace tandem {

struct Tuning {
  /// A step is as wide as this part of the columns that a rank has left, within these bounds: DGEMM
  /// wants depth, while the panel and the solve for U cost more the wider they are.
  Index columns_per_step_column = 8;
  Index narrowest_step = 0;
  Index widest_step = 0;
  /// Deeper, since every step moves all the streamed columns over the link and back.
  Index widest_streamed_step = 0;
  /// Deeper still, since an emulated product is rebuilt at the same cost whatever its depth.
  Index widest_emulated_step = 0;
  /// With one process column NB decides no column's owner, and steps need not end where blocks do.
  bool ignores_blocks = false;

  /// The trailing columns are cut in chunks, so that one chunk's row swaps hide behind another's DGEMM.
  /// They are at least this many chunks wide, as the bounds allow. On CPUs every chunk packs L anew, but with
  /// fewer than 1.5 the first may be too narrow to hide the second one's exchange.
  double fewest_chunks = 2;
  Index narrowest_chunk = 0;
  Index widest_chunk = 0;
  Index widest_exchanged_chunk = 4096;

  /// Panels of up to this many elements get one more buffer, so that their chain can run ahead of the
  /// updates.
  Index spare_panel = 0;

  /// Elements that a ring forwards at a time.
  Index broadcast_piece = Index{1} << 21;
  /// Columns that the back-solve takes at a time.
  Index back_solve_block = 0;
  /// The leaf's width when the host factors it for a GPU, with P > 1.
  Index shared_leaf_width = 32;
  /// With P > 1, a panel of up to this many rows is factored on one rank, if there is memory to spare.
  Index gathered_rows = 0;
  /// Sends a grid with P = 1 through the code for P > 1, to measure that on one GPU.
  bool always_exchanges = false;

  /// The border between the GPU's columns and the cores' moves in multiples of this.
  Index split_unit = 128;
  /// The cores get no part of an update that is over sooner than this: the copies would eat the gain.
  double shortest_shared_update = 0.03;
  /// Elements in each of the buffers through which host columns pass the GPU.
  Index stream_tile = Index{1} << 24;

  /// An emulated product is cut in strips of its shorter side, and those in tiles.
  Index emulated_strip = 8192;
  Index emulated_tile = 2048;
  /// Stands in for the measured effective depth from which emulation pays, where results must repeat.
  double usual_break_even = 800;

  /// Of the checksums with the columns, which reads the whole trailing matrix.
  Index steps_per_comparison = 8;

  /// The edge of the DGEMM that measures a processor's rate, and how long it is repeated.
  Index probe_edge = 2048;
  double probe_seconds = 0.03;
  /// The solve that loads kernels and opens connections has at most this order, or on a GPU this duration.
  Index warm_up_order = 256;
  double warm_up_seconds = 0.15;

  static constexpr Tuning of(bool on_gpu) {
    if (on_gpu) {
      return {.narrowest_step = 256,
              .widest_step = 2048,
              .widest_streamed_step = 4096,
              .widest_emulated_step = 8192,
              .ignores_blocks = true,
              .narrowest_chunk = 4096,
              .widest_chunk = 16384,
              .spare_panel = Index{1} << 26,
              .back_solve_block = 2048,
              .gathered_rows = 65536,
              .steps_per_comparison = 4};
    }
    return {.narrowest_step = 64,
            .widest_step = 256,
            .fewest_chunks = 1.5,
            .narrowest_chunk = 1024,
            .widest_chunk = 8192,
            .broadcast_piece = Index{1} << 18,
            .back_solve_block = 512};
  }
};

}  // namespace tandem
