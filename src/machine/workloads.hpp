// The work that the doctor times. It runs on any Engine, through the operations that the solver uses.
#pragma once

#include <functional>

#include "engine/engine.hpp"

namespace tandem::machine {

/// The time that a phase asks of the watchdog, which sees neither timed work nor what is made of its figures.
inline constexpr double kSecondsUnwatched = 120;

struct Workload {
  std::function<void()> add_step;  ///< to the bench's queue
  double amount = 0;               ///< of one step: GFLOP, GB or launches
};

/// An engine, a queue and memory to measure on.
class Bench {
 public:
  /// Takes `count` doubles of the engine's memory and `host_count` of the host's. Throws std::bad_alloc.
  Bench(Scheduler& scheduler, std::unique_ptr<Engine> engine, Index count, Index host_count);

  /// The largest update of this depth that fits.
  [[nodiscard]] Index largest_edge(Index depth) const;

  /// A trailing update of `edge` x `edge` elements by `depth` columns.
  [[nodiscard]] Workload dgemm(Index edge, Index depth) const;
  /// Between the host's buffer and the engine's memory. The amount counts each byte once.
  [[nodiscard]] Workload copy_in() const;
  [[nodiscard]] Workload copy_out() const;
  /// The smallest kernel, launched and awaited.
  [[nodiscard]] Workload launches() const;

  /// Repeats the step for `seconds`, and up to two steps longer. Returns the mean amount per second: the best
  /// moment's would hide throttling, and ranks that get in each other's way.
  [[nodiscard]] double rate(const Workload& workload, double seconds) const;

 private:
  [[nodiscard]] Workload copy(ConstView from, View to) const;

  Scheduler& scheduler_;
  std::unique_ptr<Engine> engine_;
  Allocation memory_;
  Allocation host_memory_;
  std::unique_ptr<Queue> queue_;
  View values_;
  View host_values_;
  View host_values_twin_;  ///< the same shape in the engine's memory
};

}  // namespace tandem::machine
