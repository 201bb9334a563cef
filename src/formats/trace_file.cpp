#include "formats/trace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "formats/results_json.hpp"

namespace tandem {

std::string TraceEncoder::events(const TracePlace& place, const std::vector<TraceSpan>& spans) {
  std::string text;
  const auto add = [&](Json event) {
    event["pid"] = place.rank;
    text += ",\n" + event.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  const auto microseconds = [&](double seconds) { return std::llround(1e6 * (place.start + seconds)); };

  for (const TraceSpan& span : spans) {
    if (queues_.empty()) {
      const std::string name = fmt::format("rank {} on {}", place.rank, place.host);
      add({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", name}}}});
    }
    // Thread 0 would be taken for the idle task.
    const Index thread = std::ranges::find(queues_, span.queue) - queues_.begin() + 1;
    if (thread > std::ssize(queues_)) {
      queues_.emplace_back(span.queue);
      add({{"ph", "M"}, {"tid", thread}, {"name", "thread_name"}, {"args", {{"name", span.queue}}}});
    }
    add({{"ph", "X"},
         {"tid", thread},
         {"name", span.name},
         {"ts", microseconds(span.begin)},
         {"dur", microseconds(span.end) - microseconds(span.begin)},
         {"args", {{"test", place.test + 1}}}});
  }
  return text;
}

}  // namespace tandem
