#include "lu/buffers.hpp"

#include "engine/host_leaf.hpp"
#include "lu/row_plan.hpp"

namespace tandem {
namespace {

// Counts stop here, far above any memory, so that their bytes and the sum of two fit an Index.
constexpr Index kMostElements = kUnlimited / 16;

constexpr Index kStreamTiles = 3;  // one arriving, one being updated, one leaving

}  // namespace

View Arena::vectors(Index rows, Index cols) {
  const Index length = round_up(rows, kAlignment);
  const View view{base_ == nullptr ? nullptr : base_ + used_, length, cols, 1, length, space_};
  const bool fits = length == 0 || cols <= (kMostElements - used_) / length;
  used_ = fits ? used_ + length * cols : kMostElements;
  return view;
}

View Arena::row_major(Index rows, Index cols) {
  View view = vectors(cols == 0 ? 0 : padded(cols), rows).transposed();
  view.cols = cols;
  return view;
}

Buffers::Buffers(const Layout& layout, Arena& engine, Arena& host) {
  const Index step = layout.steps.widest();
  const Index panel_rows = padded(layout.local_rows + (layout.exchanges_rows() ? step : 0));
  panels = engine.vectors(panel_rows * (step + 1), layout.panel_slots());
  u = engine.row_major(step, layout.local_cols);
  record = engine.vectors(layout.problem.n, 2);

  if (layout.exchanges_rows()) {
    top_block = engine.vectors(step * step);
    row_lists = engine.vectors(RowPlan::most_numbers(step), layout.panel_slots());
    host_row_lists = host.vectors(row_lists.rows, row_lists.cols);
    const Index widest_chunk = std::min(layout.local_cols, layout.widest_chunk() + layout.widest_chunk() / 4);
    for (ExchangeBuffers& lane : exchange) {
      const Index chunk = &lane == exchange.data() ? std::min(step, widest_chunk) : widest_chunk;
      const Index piece = piece_to_solve(chunk, 0, layout.rows.processes).size();
      lane = {engine.vectors(step * chunk), engine.vectors(step * piece), engine.vectors(step * chunk),
              engine.vectors(step * chunk)};
    }
    const Index leaf = layout.shared_leaf_width();
    host_leaf = host.vectors(layout.on_gpu ? panel_rows * leaf : 0);
    host_partners = host.vectors(leaf);
    host_pivot_rows = host.vectors(std::max(leaf * (step + 1), HostLeaf::candidate_size(leaf)), 2);
    whole_panel = engine.vectors(layout.gathered_rows == 0 ? 0 : padded(layout.gathered_rows) * (step + 1));
    panel_parts = engine.vectors(layout.rows.processes == 1 ? 0 : whole_panel.rows);
  }

  if (layout.cpu_cols > 0) {
    host_l = host.vectors(panel_rows * step);
    host_u = host.row_major(step, layout.cpu_cols);
    take_over_tile =
        engine.vectors(std::min(layout.tuning.stream_tile / 8, layout.local_rows * layout.cpu_cols));
  }
  if (layout.cores_swap()) {
    host_origins = host.vectors(panel_rows);
    host_pulled = host.row_major(
        step, std::min(layout.cpu_cols + kAlignment, layout.widest_chunk() + layout.widest_chunk() / 4));
  }
  stream_tiles = engine.vectors(layout.stream_tile, kStreamTiles);
  if (layout.streams()) {
    host_x = host.vectors(layout.tuning.back_solve_block);
    host_sums = host.vectors(layout.local_rows);
  }

  row_vectors = engine.vectors(layout.local_rows, 3);
  col_vectors = engine.vectors(layout.local_cols, 2);
  partial_sums =
      engine.vectors(std::min(layout.tuning.back_solve_block, layout.problem.nb), layout.cols.processes - 1);
  minus_ones = engine.vectors(partial_sums.cols);

  checksums = {.sums = engine.vectors(layout.local_cols),
               .differences = engine.vectors(layout.local_cols),
               .on_host = host.vectors(layout.local_cols),
               .of_l = engine.vectors(step, layout.panel_slots()),
               .ones = engine.vectors(layout.local_rows),
               .minus_ones = engine.vectors(layout.local_rows)};

  if (layout.emulates()) {
    const int moduli = layout.problem.algorithm.moduli;
    const Index depth = std::min(step, kMostEmulatedDepth);
    encoded_l21 = engine.vectors(encoded_elements(layout.local_rows, depth, moduli));
    emulation_scratch =
        engine.vectors(layout.emulated_tiles().scratch_elements(depth, moduli), layout.emulating_queues());
  }

  workspace = {engine.all(), host.all()};
  device_matrix = engine.row_major(layout.local_rows, layout.device_cols);
  // Widened on the left, so that columns have the same alignment on both sides.
  const Index first_host_col = round_down(layout.local_cols - layout.host_cols, kAlignment);
  host_matrix =
      host.row_major(layout.local_rows, layout.host_cols == 0 ? 0 : layout.local_cols - first_host_col);
}

ArenaSizes arena_sizes(const Layout& layout) {
  Arena engine(nullptr, Space::Device);
  Arena host(nullptr, Space::Host);
  const Buffers counted(layout, engine, host);
  return {engine.used(), host.used()};
}

Memory bytes_needed(const Layout& layout) {
  constexpr Index kBytes = sizeof(double);
  const auto [engine, host] = arena_sizes(layout);
  if (layout.on_gpu) return {.host = host * kBytes, .gpu = engine * kBytes};
  return {.host = (engine + host) * kBytes};
}

}  // namespace tandem
