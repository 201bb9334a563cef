// Times work on an engine's queues, alone and beside a DGEMM.
#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "model/costs.hpp"

namespace tandem::model {

/// Adds one repetition to the queue.
using Work = std::function<void(Queue&)>;

/// Each result is the median of a few trials, so that one disturbance does not show.
class Stopwatch {
 public:
  Stopwatch(Scheduler& scheduler, Engine& engine);

  /// The seconds of one repetition, when it is repeated for about `duration`.
  [[nodiscard]] double alone(const Work& work, double duration) const;
  /// `work` at the panel's priority, with `update` repeated at the lowest.
  [[nodiscard]] Urgent beside(const Work& work, const Work& update, double duration) const;

 private:
  [[nodiscard]] double time_of(const Work& work, Index repeats) const;
  /// Keeps the bulk queue busy with `update` while `goes_on(repetitions so far)`. Returns the seconds.
  double keep_updating(const Work& update, const std::function<bool(Index)>& goes_on) const;

  Scheduler& scheduler_;
  std::unique_ptr<Queue> urgent_;
  std::unique_ptr<Queue> bulk_;
};

}  // namespace tandem::model
