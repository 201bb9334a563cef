// NVTX is a header, which some installations of the toolkit leave out.
#include "solver/gpu.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

// A profiler that wants ranges names its library in this variable.
tandem::ProfilerRanges tandem::profiler_ranges() {
  if (std::getenv("NVTX_INJECTION64_PATH") == nullptr) return {};
  return {.open = [](const char* name) -> std::uint64_t { return nvtxRangeStartA(name); },
          .close = [](std::uint64_t range) { nvtxRangeEnd(range); }};
}

#else

tandem::ProfilerRanges tandem::profiler_ranges() { return {}; }

#endif
