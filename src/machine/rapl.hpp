// The energy that a node's CPUs and memory have used, from RAPL's counters in Linux's powercap files.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "tandem/index.hpp"

namespace tandem::machine {

inline constexpr const char* kPowercapFolder = "/sys/class/powercap";

/// All the zones of one kind. Most kernels let only root read them.
class RaplCounter {
 public:
  /// `kind` starts the zones' names: "package", or "dram", which no package includes.
  RaplCounter(const std::filesystem::path& powercap, std::string_view kind);

  /// Since the counter was made; empty unless there are zones and all can be read. A zone wraps round after
  /// some minutes, so call it more often than that.
  std::optional<double> joules();

 private:
  struct Zone {
    std::filesystem::path file;
    std::optional<Index> range;
    std::optional<Index> last;
  };

  std::vector<Zone> zones_;
  Index microjoules_ = 0;
};

}  // namespace tandem::machine
