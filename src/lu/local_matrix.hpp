// A rank's columns of [A b], as row-major slabs on the GPU and on the host.
#pragma once

#include <vector>

#include "engine/engine.hpp"
#include "lu/buffers.hpp"

namespace tandem {

/// Some local columns, at full height.
struct Slab {
  Range cols;
  View values;
  bool resident = true;  ///< in the engine's own memory
};

/// The engine holds a window of the columns, in a ring. Left of it are finished columns that gave their
/// room away, at the left of the host's array; right of it are the columns that the cores update or the
/// GPU streams, at the right of that array. The engine can read and write all of them where they are.
class LocalMatrix {
 public:
  /// The window starts as near to ending at `resident_end` as memory allows.
  LocalMatrix(const Buffers& buffers, Index local_cols, Index resident_end);

  [[nodiscard]] std::vector<Slab> slabs(Range cols) const;
  [[nodiscard]] Index resident_end() const { return window_.end; }

  /// Moves the window's end toward `resident_end`. Columns before `finished` may leave, with only their
  /// first `finished_rows`.
  void move_window(Queue& to_host, Queue& to_device, Index resident_end, Index finished, Index finished_rows);

  /// Records work on `cols` that ends at `event`.
  void in_use_until(Range cols, const Event& event);
  /// Makes `sequence` wait for all recorded work on `cols`.
  void await(Sequence& sequence, Range cols) const;
  void forget_ended_work();

 private:
  struct Use {
    Range cols;
    Event end;
  };

  [[nodiscard]] std::vector<Slab> on_device(Range cols) const;
  void move(Queue& queue, Range cols, Index host_shift, Index rows, Space to);

  View device_;
  View host_;
  Index cols_;
  Index host_shift_;  // local column c, right of the window, is column c - host_shift_ of host_
  Range window_;
  std::vector<Use> uses_;
  Event last_move_;  // each takes the room that the one before gave up
};

}  // namespace tandem
