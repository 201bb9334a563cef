#include "campaign/power.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/quantities.hpp"

namespace tandem {
namespace {

using Readings = std::vector<RankTelemetry>;
using Sensor = std::optional<double> RankTelemetry::*;

// The first rank on each node or, with `by_gpu`, on each card. The parts of a card under MIG have one PCI id.
std::vector<std::size_t> first_ranks(const Readings& metered, const std::vector<RankInfo>& inventory,
                                     bool by_gpu) {
  std::set<std::pair<int, std::string>> seen;
  std::vector<std::size_t> ranks;
  for (std::size_t rank = 0; rank < metered.size(); ++rank) {
    if (seen.emplace(inventory[rank].node, by_gpu ? inventory[rank].gpu.pci_id : "").second)
      ranks.push_back(rank);
  }
  return ranks;
}

std::optional<double> sum(const Readings& metered, const std::vector<std::size_t>& ranks, Sensor figure) {
  double total = 0;
  for (const std::size_t rank : ranks) {
    const std::optional<double> value = metered[rank].*figure;
    if (!value) return std::nullopt;
    total += *value;
  }
  return total;
}

std::string describe_power(const Power& power, double seconds, std::optional<double> gflops_per_watt) {
  std::vector<std::string> parts;
  for (const auto& [name, watts] : {std::pair("GPUs", power.gpu_watts), std::pair("CPUs", power.cpu_watts),
                                    std::pair("DRAM", power.dram_watts)}) {
    if (watts) parts.push_back(fmt::format("{} {:.0f} W", name, *watts));
  }
  if (parts.empty()) return "";
  std::string text = fmt::format("metered {} and nothing else", fmt::join(parts, ", "));
  if (!power.watts) return text;
  text += fmt::format("; {:.1f} kJ", 1e-3 * *power.watts * seconds);
  return gflops_per_watt ? fmt::format("{}, {:.2f} GFLOP/s per watt", text, *gflops_per_watt) : text;
}

std::string describe_state(const Readings& metered) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, Sensor figure, std::string_view unit) {
    std::set<Index> values;
    for (const RankTelemetry& rank : metered) {
      if (const std::optional<double> value = rank.*figure) values.insert(std::llround(*value));
    }
    if (values.empty()) return;
    const std::string upper = values.size() > 1 ? fmt::format(" to {}", *values.rbegin()) : "";
    parts.push_back(fmt::format("{} {}{} {}", name, *values.begin(), upper, unit));
  };
  add("mean clock", &RankTelemetry::gpu_mhz, "MHz");
  add("peak temperature", &RankTelemetry::gpu_celsius, "C");
  add("power limit", &RankTelemetry::gpu_limit_watts, "W");
  return parts.empty() ? "" : fmt::format("GPU {}", fmt::join(parts, ", "));
}

std::string describe_trouble(const GpuHealth& health) {
  std::vector<std::string> parts;
  if (const Index errors = health.ecc_uncorrected.value_or(0); errors > 0)
    parts.push_back(show_count(errors, "uncorrected ECC error"));
  if (const Index errors = health.ecc_corrected.value_or(0); errors > 0)
    parts.push_back(show_count(errors, "corrected ECC error"));
  if (const double seconds = health.thermal_slowdown_seconds.value_or(0); seconds > 0)
    parts.push_back(fmt::format("thermal slowdown for {:.1f} s", seconds));
  if (const double seconds = health.hardware_slowdown_seconds.value_or(0); seconds > 0)
    parts.push_back(fmt::format("hardware slowdown for {:.1f} s", seconds));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Power total_power(const Readings& metered, const std::vector<RankInfo>& inventory) {
  const std::vector<std::size_t> nodes = first_ranks(metered, inventory, false);
  Power power{.gpu_watts = sum(metered, first_ranks(metered, inventory, true), &RankTelemetry::gpu_watts),
              .cpu_watts = sum(metered, nodes, &RankTelemetry::cpu_watts),
              .dram_watts = sum(metered, nodes, &RankTelemetry::dram_watts)};
  if (inventory.front().has_gpu() ? power.gpu_watts : power.cpu_watts)
    power.watts = power.gpu_watts.value_or(0) + power.cpu_watts.value_or(0) + power.dram_watts.value_or(0);
  return power;
}

std::vector<std::string> describe_telemetry(const TestRecord& test, const std::vector<RankInfo>& inventory) {
  if (!test.telemetry || !test.result) return {};
  const Readings& metered = test.telemetry->ranks;
  std::vector<std::string> lines{
      describe_power(test.telemetry->power, test.result->seconds, test.gflops_per_watt()),
      describe_state(metered)};
  std::erase(lines, "");

  constexpr Index kMostNamed = 8;
  Index troubled = 0;
  for (const std::size_t rank : first_ranks(metered, inventory, true)) {
    const std::string trouble = describe_trouble(metered[rank].health);
    if (trouble.empty() || ++troubled > kMostNamed) continue;
    lines.push_back(fmt::format("GPU {} of {} (rank {}) had {}", inventory[rank].gpu.pci_id,
                                inventory[rank].host, rank, trouble));
  }
  if (troubled > kMostNamed)
    lines.push_back(fmt::format("{} had errors or slowdowns", show_count(troubled - kMostNamed, "more GPU")));
  return lines;
}

}  // namespace tandem
