// Times the phases where they run, on their queues.
#pragma once

#include <vector>

#include "engine/profiler_ranges.hpp"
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
  Timeline(bool traces, const ProfilerRanges& profiler) : traces_(traces), profiler_(profiler) {}

  /// Counts what `add_work` adds to `sequence` toward `phase`.
  template <class AddWork>
  Span measure(Phase phase, Sequence& sequence, const AddWork& add_work) {
    Span span = stamped(name_of_phase(phase), sequence, add_work);
    note(phase, sequence, span);
    return span;
  }

  /// Counts a span that has its time stamps already.
  void note(Phase phase, const Sequence& sequence, const Span& span) {
    open_.push_back({phase, name_of_phase(phase), sequence.name(), span});
  }

  /// For work that belongs to no phase, and is worth its time stamps only if someone is looking.
  template <class AddWork>
  void show(const char* name, Sequence& sequence, const AddWork& add_work) {
    if (!traces_ && profiler_.open == nullptr) return add_work();
    open_.push_back({nullptr, name, sequence.name(), stamped(name, sequence, add_work)});
  }

  /// Adds up the spans that have ended. Time in which a phase ran on two queues counts once.
  const PhaseSeconds& collect();

  // These two go by the spans that have been collected.

  /// The time in which a panel or a trailing update was under way.
  [[nodiscard]] double compute_seconds() const;
  /// Empty unless it traces. Times count from `start`.
  [[nodiscard]] std::vector<TraceSpan> trace(double start) const;

 private:
  struct OpenSpan {
    Phase phase;
    const char* name;
    const char* queue;
    Span span;
  };

  static const char* name_of_phase(Phase phase);
  Span stamped(const char* name, Sequence& sequence, const std::function<void()>& add_work) const;

  bool traces_;
  ProfilerRanges profiler_;
  std::vector<OpenSpan> open_;
  std::vector<std::pair<double, double>> computing_;
  std::vector<TraceSpan> trace_;
  PhaseSeconds seconds_;
  PhaseSeconds counted_until_;
};

}  // namespace tandem
