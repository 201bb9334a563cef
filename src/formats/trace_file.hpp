// The events of a trace, in the JSON array format that Perfetto and Chrome read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/result.hpp"

namespace tandem {

/// A file is this, any number of events, and kTraceEnd. Viewers also open one that was cut short.
inline constexpr std::string_view kTraceStart =
    R"([{"ph":"M","pid":0,"name":"process_sort_index","args":{"sort_index":0}})";
inline constexpr std::string_view kTraceEnd = "\n]\n";

/// Where one rank's spans of one test go.
struct TracePlace {
  int rank = 0;
  std::string host;
  Index test = 0;
  double start = 0;  ///< of the test's timed part, in seconds from the start of the trace
};

/// Gives each rank a process, and each of its queues a thread.
class TraceEncoder {
 public:
  std::string events(const TracePlace& place, const std::vector<TraceSpan>& spans);

 private:
  std::vector<std::string_view> queues_;
};

}  // namespace tandem
