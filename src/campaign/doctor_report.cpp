#include "campaign/doctor_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/header.hpp"
#include "formats/netlib_text.hpp"

namespace tandem {
namespace {

using machine::Figure;
using machine::Quantity;
using machine::RankCheckup;
using Checkups = std::vector<RankCheckup>;
using Cells = std::vector<std::string>;

constexpr Index kMostColumns = 8;
constexpr Index kMostRanksInFinding = 3;

bool has_column_each(const Checkups& ranks) { return std::ssize(ranks) <= kMostColumns; }

std::string row(std::string_view title, std::string_view when, const Cells& cells) {
  return added_line(fmt::format("{:<22}{:<12}{:>9}", title, when, fmt::join(cells, " ")));
}

std::string cell(std::optional<double> value) {
  return value ? fmt::format("{:.{}f}", *value, *value < 10 ? 2 : 1) : "-";
}

Cells column_titles(const Checkups& ranks) {
  if (!has_column_each(ranks)) return {"worst", "median", "best", "worst on"};
  Cells titles;
  for (const RankCheckup& rank : ranks) titles.push_back(fmt::format("rank {}", rank.rank));
  return titles;
}

// Empty if no rank has measured it.
Cells cells_of(const Checkups& ranks, const Quantity& quantity, std::optional<double> Figure::* when) {
  const auto value = [&](const RankCheckup* rank) { return rank->*quantity.figure.*when; };
  Cells each;
  std::vector<const RankCheckup*> measured;
  for (const RankCheckup& rank : ranks) {
    each.push_back(cell(value(&rank)));
    if (value(&rank)) measured.push_back(&rank);
  }
  if (measured.empty()) return {};
  if (has_column_each(ranks)) return each;

  std::ranges::stable_sort(measured, {}, value);
  if (quantity.is_delay) std::ranges::reverse(measured);
  const RankCheckup* worst = measured.front();
  return {cell(value(worst)), cell(value(measured[measured.size() / 2])), cell(value(measured.back())),
          fmt::format(" {}, rank {}", worst->host, worst->rank)};
}

std::string table(const Checkups& ranks) {
  std::string text = row("", "", column_titles(ranks));
  for (const Quantity& quantity : machine::kQuantities) {
    const Cells alone = cells_of(ranks, quantity, &Figure::alone);
    if (alone.empty()) continue;
    text += row(fmt::format("{}, {}", quantity.name, quantity.unit), "alone", alone);
    text += row("", "all at once", cells_of(ranks, quantity, &Figure::together));
  }
  return text;
}

std::string sensor_line(const RankCheckup& rank) {
  const auto shown = [](std::optional<Index> value) { return value ? std::to_string(*value) : "?"; };
  const machine::GpuReading& gpu = rank.under_load;
  return labelled_line(
      fmt::format("Rank {}", rank.rank),
      fmt::format("GPU {} during DGEMM: {} MHz, {} of {} W, {} C, PCIe generation {} x{}", rank.pci_id,
                  shown(gpu.clock_mhz), shown(gpu.watts), shown(gpu.limit_watts), shown(gpu.celsius),
                  shown(gpu.link_generation), shown(gpu.link_width)));
}

std::string name_ranks(const Checkups& ranks, const std::vector<int>& numbers) {
  if (numbers.size() == ranks.size()) return "every rank";
  std::vector<std::string> names;
  for (Index i = 0; i < std::min(kMostRanksInFinding, std::ssize(numbers)); ++i) {
    const RankCheckup& rank = ranks[numbers[i]];
    names.push_back(
        fmt::format("rank {} ({}{})", rank.rank, rank.host, rank.gpu.empty() ? "" : ", GPU " + rank.pci_id));
  }
  const Index more = std::ssize(numbers) - std::ssize(names);
  return fmt::format("{}{}", fmt::join(names, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string estimate(const Checkups& ranks, std::optional<double> gflops) {
  if (!gflops) return "none, since not every rank was measured";
  return fmt::format("about {:.0f} GFLOP/s in a large run, judged from the {} DGEMM all at once", *gflops,
                     ranks.front().gpu.empty() ? "cores'" : "GPUs'");
}

}  // namespace

std::string doctor_report(const Checkups& ranks, const machine::Diagnosis& diagnosis) {
  std::string text = '\n' + table(ranks) + '\n';
  for (const RankCheckup& rank : ranks) {
    if (has_column_each(ranks) && rank.gpu_dgemm.together) text += sensor_line(rank);
  }
  text += labelled_line("Estimate", estimate(ranks, diagnosis.expected_gflops));
  for (const std::string& note : diagnosis.notes) text += labelled_line("Note", note);
  for (const auto& [finding, numbers] : diagnosis.findings) {
    text += labelled_line(
        "Finding", numbers.empty() ? finding : fmt::format("On {}: {}", name_ranks(ranks, numbers), finding));
  }
  return diagnosis.findings.empty() ? text + labelled_line("Findings", "none") : text;
}

}  // namespace tandem
