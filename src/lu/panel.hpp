// One step's columns, copied out of the matrix to be factored and sent along the process row.
#pragma once

#include <optional>

#include "lu/context.hpp"
#include "lu/row_plan.hpp"

namespace tandem {

struct Panel {
  Panel(const Context& context, Range columns, Index step_number, int process_column);

  Range step;  ///< global columns, and the global rows of the top block
  Index slot;  ///< which of the panel buffers it has
  int owner;   ///< the process column that factors it
  Range top;   ///< my local rows within the step
  Range below;

  /// Column-major: the whole top block, of which every process row has a copy, then my rows below it.
  /// One more column holds each row's global number before the step, and is swapped with the rest.
  View values;
  View storage;  ///< the same memory, as one vector

  Event ready;                 ///< factored, and here
  std::vector<Event> readers;  ///< the buffer is free after these

  /// With P > 1, once an update has needed them.
  std::optional<RowPlan> row_plan;
  Event row_lists_uploaded;

  [[nodiscard]] Index width() const { return step.size(); }
  /// L11 below the diagonal, U11 from it upward.
  [[nodiscard]] View top_block() const { return values.block({0, width()}, {0, width()}); }
  [[nodiscard]] View l21() const { return values.block({width(), values.rows}, {0, width()}); }
  [[nodiscard]] View origins() const { return values.column(width()); }
  /// The storage that `values` takes where it has `rows` rows, and that matrix at the start of `buffer`.
  [[nodiscard]] Index elements(Index rows) const { return padded(rows) * (width() + 1); }
  [[nodiscard]] View shaped(View buffer, Index rows) const {
    return buffer.as_column_major(padded(rows), width() + 1).row_block({0, rows});
  }
  /// The stored form of some columns, with their padding.
  [[nodiscard]] View stored(Range cols) const {
    return storage.row_block({cols.begin * values.col_stride, cols.end * values.col_stride});
  }
};

/// Collects the panel on its owner, factors it there and broadcasts it. Starts after `buffer_free`.
void factor_and_broadcast(const Context& context, Panel& panel, const Event& buffer_free);

/// Puts U11 in the matrix, and keeps the pivots. L is dead after its update, and is not stored.
void store_top_block(const Context& context, Panel& panel);

}  // namespace tandem
