// Applies panels to the columns right of them: A12 = inverse(L11) P A12, then A22 -= L21 A12.
#pragma once

#include <deque>

#include "lu/cpu_update.hpp"
#include "lu/row_swap.hpp"
#include "lu/split.hpp"

namespace tandem {

/// Who did one rank's trailing updates, and whether they went wrong.
struct UpdateTally {
  double flops = 0;
  double cpu_flops = 0;
  double emulated_flops = 0;       ///< of the panels and the solves too
  std::vector<StepBalance> steps;  ///< beside a GPU
  std::optional<Fault> fault;
};

class Updater {
 public:
  Updater(const Context& context, const Balancer& balancer, Checksums* checksums);

  /// Urgently, to the local columns of a coming panel.
  void look_ahead(Panel& panel, Range cols);

  /// To all local columns from `first`, divided between the GPU and the cores.
  void trailing(Panel& panel, Index first);

  /// Waits until the engine has done its part of the oldest trailing update, and until nothing reads that
  /// update's `panel`. The engine has the next update to work on meanwhile.
  void retire(const Panel& panel);

  /// Waits for the cores too.
  UpdateTally finish();

 private:
  struct Update {
    Index column = 0;
    double engine_flops = 0;
    double cpu_flops = 0;
    double other_flops = 0;  // the engine's besides the update
    std::vector<Span> engine_spans;
    std::optional<CpuUpdate> cpu;
  };

  struct Chunk {
    Range cols;
    Queue* queue;  // that prepares it
  };

  [[nodiscard]] std::vector<Chunk> chunks_of(Range cols, Index old_resident_end) const;
  /// Swaps, solves and stores a chunk's U. Returns when U is there.
  Event prepare(Panel& panel, const Chunk& chunk);
  [[nodiscard]] View u_of(const Panel& panel, Range cols) const;
  /// Moves columns between the GPU and the host for this update. Returns the cores' first column.
  Index divide(const Panel& panel, Range cols);
  void await_inputs(Queue& queue, const Panel& panel, Range chunk) const;
  Span multiply(Queue& queue, Panel& panel, const Slab& slab, const Event& u_ready);
  void account(Update& update);

  const Context& context_;
  Balancer balancer_;
  Checksums* checksums_;  // if they are carried
  Streamer streamer_;
  std::deque<Update> open_;
  Index chunks_ = 0;

  UpdateTally tally_;
  double handed_over_flops_ = 0;  // which the GPU did during the update after their own
  Effort recent_gpu_;
  Event engine_end_;
  Event cpu_end_;
};

}  // namespace tandem
