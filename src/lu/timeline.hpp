// Times the phases where they run, on their queues.
#pragma once

#include <vector>

#include "engine/scheduler.hpp"
#include "tandem/result.hpp"

namespace tandem {

using Phase = double PhaseSeconds::*;

struct Span {
  Event begin;
  Event end;
};

class Timeline {
 public:
  /// Counts what `add_work` adds to `sequence` toward `phase`.
  template <class AddWork>
  Span measure(Phase phase, Sequence& sequence, const AddWork& add_work) {
    Span span{.begin = sequence.stamp()};
    add_work();
    span.end = sequence.stamp();
    open_.emplace_back(phase, span);
    return span;
  }

  /// Adds up the spans that have ended. Time in which a phase ran on two queues counts once.
  const PhaseSeconds& collect() {
    std::erase_if(open_, [&](const std::pair<Phase, Span>& entry) {
      const auto& [phase, span] = entry;
      if (!span.end.done()) return false;
      const double end = std::max(span.end.time(), counted_until_.*phase);
      seconds_.*phase += end - std::max(span.begin.time(), counted_until_.*phase);
      counted_until_.*phase = end;
      return true;
    });
    return seconds_;
  }

 private:
  std::vector<std::pair<Phase, Span>> open_;
  PhaseSeconds seconds_;
  PhaseSeconds counted_until_;
};

}  // namespace tandem
