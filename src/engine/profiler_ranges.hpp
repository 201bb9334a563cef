#pragma once

#include <cstdint>

namespace tandem {

/// Named ranges for a profiler, which may overlap. Both functions are null if none is listening.
struct ProfilerRanges {
  std::uint64_t (*open)(const char* name) = nullptr;
  void (*close)(std::uint64_t range) = nullptr;
};

}  // namespace tandem
