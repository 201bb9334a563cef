#include "machine/rapl.hpp"

#include "machine/text.hpp"

namespace tandem::machine {

RaplCounter::RaplCounter(const std::filesystem::path& powercap, std::string_view kind) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(powercap, absent)) {
    const std::filesystem::path& zone = entry.path();
    // AMD's zones have this name too. intel-rapl-mmio is a second view of the same packages.
    if (!zone.filename().string().starts_with("intel-rapl:") || !read_file(zone / "name").starts_with(kind))
      continue;
    zones_.push_back({zone / "energy_uj", parse_integer(read_file(zone / "max_energy_range_uj")),
                      parse_integer(read_file(zone / "energy_uj"))});
  }
}

std::optional<double> RaplCounter::joules() {
  if (zones_.empty()) return std::nullopt;
  for (Zone& zone : zones_) {
    if (!zone.range || !zone.last) return std::nullopt;
    const std::optional<Index> count = parse_integer(read_file(zone.file));
    if (!count) return std::nullopt;
    microjoules_ += *count - *zone.last + (*count < *zone.last ? *zone.range : 0);
    zone.last = count;
  }
  return 1e-6 * static_cast<double>(microjoules_);
}

}  // namespace tandem::machine
