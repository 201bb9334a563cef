#include "acceptance/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/header.hpp"
#include "formats/netlib_text.hpp"
#include "machine/text.hpp"

namespace tandem::acceptance {
namespace {

constexpr Index kCulpritsListed = 50;

std::string table(const std::vector<Finding>& findings) {
  using Row = std::array<std::string_view, 4>;
  std::vector<Row> rows{{"Criterion", "Required", "Measured", "Outcome"}};
  for (const Finding& each : findings)
    rows.push_back({each.name, each.required, each.measured, name_of(each.outcome)});
  std::array<std::size_t, 3> widths{};
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths.at(i) = std::max(widths.at(i), row.at(i).size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += added_line(fmt::format("{:{}}  {:{}}  {:{}}  {}", row[0], widths[0], row[1], widths[1], row[2],
                                   widths[2], row[3]));
  }
  return text;
}

std::string culprits(const Finding& finding) {
  if (finding.culprits.empty()) return "";
  std::string text = '\n' + added_line(fmt::format("{}: {}", finding.name, name_of(finding.outcome)));
  const Index count = std::ssize(finding.culprits);
  for (Index i = 0; i < std::min(count, kCulpritsListed); ++i)
    text += added_line(fmt::format("  {}: {}", identify(finding.culprits[i]), finding.culprits[i].problem));
  if (count > kCulpritsListed)
    text += added_line(fmt::format("  and {} more, which xhpl report --csv lists", count - kCulpritsListed));
  return text;
}

}  // namespace

std::string list_stages(const std::vector<Stage>& stages) {
  std::vector<std::string_view> names(stages.size());
  std::ranges::transform(stages, names.begin(), [](Stage stage) { return name_of(stage); });
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

std::string identify(const Culprit& culprit) {
  if (culprit.host.empty()) return "the system";
  std::string text = culprit.host;
  if (!culprit.ranks.empty())
    text +=
        fmt::format(", rank{} {}", culprit.ranks.size() == 1 ? "" : "s", machine::format_list(culprit.ranks));
  if (!culprit.pci_id.empty()) text += ", GPU " + culprit.pci_id;
  if (!culprit.serial.empty()) text += ", serial " + culprit.serial;
  return text;
}

std::string summary(const Assessment& assessment) {
  std::string text = table(assessment.findings);
  for (const Finding& finding : assessment.findings) text += culprits(finding);
  return text + '\n' +
         labelled_line("Verdict", fmt::format("{}. {}", name_of(assessment.decision), assessment.reason));
}

}  // namespace tandem::acceptance
