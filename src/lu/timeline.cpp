#include "lu/timeline.hpp"

#include <algorithm>
#include <map>

namespace tandem {

const char* Timeline::name_of_phase(Phase phase) {
  if (phase == &PhaseSeconds::panel) return "panel";
  if (phase == &PhaseSeconds::broadcast) return "broadcast";
  if (phase == &PhaseSeconds::swap) return "swap";
  return phase == &PhaseSeconds::update ? "update" : "back-solve";
}

// A profiler's range spans the launches. The profiler finds the kernels from those.
Span Timeline::stamped(const char* name, Sequence& sequence, const std::function<void()>& add_work) const {
  const auto range = profiler_.open == nullptr ? nullptr : std::make_shared<std::uint64_t>();
  if (range) sequence.call([range, name, open = profiler_.open] { *range = open(name); });
  Span span{.begin = sequence.stamp()};
  add_work();
  if (range) sequence.call([range, close = profiler_.close] { close(*range); });
  span.end = sequence.stamp();
  return span;
}

const PhaseSeconds& Timeline::collect() {
  std::erase_if(open_, [&](const OpenSpan& entry) {
    const auto& [phase, name, queue, span] = entry;
    if (!span.end.done()) return false;
    const double begin = span.begin.time();
    const double end = span.end.time();
    if (traces_) trace_.push_back({name, queue, begin, end});
    if (phase == nullptr) return true;
    if (phase == &PhaseSeconds::panel || phase == &PhaseSeconds::update) computing_.emplace_back(begin, end);
    double& counted_until = counted_until_.*phase;
    seconds_.*phase += std::max(end, counted_until) - std::max(begin, counted_until);
    counted_until = std::max(end, counted_until);
    return true;
  });
  return seconds_;
}

double Timeline::compute_seconds() const {
  std::vector<std::pair<double, double>> spans = computing_;
  std::ranges::sort(spans);
  double seconds = 0;
  double counted_until = 0;
  for (const auto& [begin, end] : spans) {
    seconds += std::max(0.0, end - std::max(begin, counted_until));
    counted_until = std::max(counted_until, end);
  }
  return seconds;
}

std::vector<TraceSpan> Timeline::trace(double start) const {
  std::vector<TraceSpan> spans = trace_;
  std::ranges::stable_sort(spans, {}, &TraceSpan::end);
  // A span whose first stamp is on another queue begins when its own queue is free.
  std::map<std::string_view, double> free_since;
  for (TraceSpan& span : spans) {
    span.begin = std::max(span.begin - start, free_since[span.queue]);
    span.end = free_since[span.queue] = std::max(span.end - start, span.begin);
  }
  return spans;
}

}  // namespace tandem
