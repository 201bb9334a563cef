// Pieces of a step to time, on random data, made of the operations that the LU uses.
#pragma once

#include "engine/host_engine.hpp"
#include "lu/tuning.hpp"
#include "model/stopwatch.hpp"

namespace tandem::model {

class Samples {
 public:
  static constexpr Index kTallestPanel = 4;  ///< in edges

  /// For steps up to the widest of `tuning`, and updates up to `edge`. Throws std::bad_alloc.
  Samples(Scheduler& scheduler, WorkerPool& pool, Engine& engine, const Tuning& tuning, Index edge);

  /// The doubles that it takes of the engine's memory.
  static Index elements(const Tuning& tuning, Index edge);

  [[nodiscard]] Work update(Index depth, Index edge) const;
  /// With `rows` below the top block.
  [[nodiscard]] Work panel(Index width, Index rows) const;
  [[nodiscard]] Work shared_panel(Index width, Index rows);
  /// For at most half an edge of columns. It replaces the panel, so use it before making another.
  [[nodiscard]] Work prepare(Index width, Index cols) const;
  [[nodiscard]] Work solve_upper(Index order) const;

  /// Elements in each of the copies below.
  [[nodiscard]] Index copied_in_memory() const { return trailing_.rows / 2; }
  [[nodiscard]] Index copied_over_link() const { return on_host_.rows / 2; }
  [[nodiscard]] Work copy_in_memory() const;
  [[nodiscard]] Work copy_to_engine(Index count) const;
  [[nodiscard]] Work copy_both_ways() const;

 private:
  View take_random(Index count, Space space);
  [[nodiscard]] View panel_of(Index width, Index rows) const;
  /// Copies a fresh panel out of the matrix and factors it.
  void factor(Queue& queue, View panel, Index leaf_width,
              const std::function<void(Range)>& factor_leaf) const;

  Engine& engine_;
  Tuning tuning_;
  std::vector<Allocation> memory_;
  std::unique_ptr<Queue> queue_;
  HostQueue host_leaf_;

  View source_;  // never written, so that it stays random
  View trailing_;
  View panel_;
  View chunk_;
  View on_host_;
};

}  // namespace tandem::model
