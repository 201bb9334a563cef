#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "acceptance/summary.hpp"
#include "campaign/header.hpp"
#include "formats/netlib_text.hpp"
#include "report/escape.hpp"
#include "report/numbers.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

std::string default_title(const Results& results) {
  if (results.assessment) return "HPL acceptance test";
  if (results.runs.size() > 1) return "HPL results";
  const Run& run = results.runs.front();
  if (run.is_tuning()) return "HPL tuning";
  return run.planned_tests > 1 ? "HPL sweep" : "HPL run";
}

std::string as_text(const Table& table) {
  constexpr std::size_t kRows = 5;
  constexpr std::size_t kLongestCell = 200;
  const std::size_t rows = std::min(table.rows.size(), kRows);
  if (rows == 0) return "";
  std::vector<std::string> lines(rows + 1);
  for (const std::size_t column : filled_columns(table, rows)) {
    std::vector<std::string> cells{table.columns[column].title};
    for (std::size_t row = 0; row < rows; ++row)
      cells.push_back(shortened(table.rows[row].cells[column], kLongestCell));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    const bool right = table.columns[column].align == Align::Right;
    for (std::size_t line = 0; line <= rows; ++line)
      lines[line] +=
          right ? fmt::format("  {:>{}}", cells[line], width) : fmt::format("  {:<{}}", cells[line], width);
  }
  std::string text = table.caption.empty() ? "" : added_line(table.caption);
  for (const std::string& line : lines) text += added_line(line.substr(0, line.find_last_not_of(' ') + 1));
  const Index more = table.left_out + std::ssize(table.rows) - static_cast<Index>(rows);
  return more == 0 ? text : text + added_line(fmt::format("  and {} more", grouped(more)));
}

}  // namespace

Document compose(const Results& results, const std::optional<Results>& baseline, const Wording& wording) {
  const Equipment equipment = equipment_of(results);
  Document document{
      .title = wording.title.empty() ? default_title(results) : wording.title,
      .subtitle = subtitle_of(results, equipment),
      .signers = wording.signers,
      .footer = fmt::format("Made by Tandem HPL {} from {}. xhpl report --csv lists every {}.",
                            wording.version, counted(std::ssize(results.files), "results file"),
                            results.assessment ? "culprit, node, GPU and link" : "test and estimate")};
  results.assessment ? add_acceptance(document, results) : add_runs(document, results);
  if (baseline) {
    // After the criteria and their culprits, or the failures.
    const auto place = std::ranges::find(document.sections, "Nodes", &Section::title);
    document.sections.insert(place, compare(results, *baseline));
  }
  add_provenance(document, results, equipment);
  if (document.signers.empty()) {
    document.signers = results.assessment ? std::vector<std::string>{"For the site", "For the supplier"}
                                          : std::vector<std::string>{"Measured by", "Checked by"};
  }
  return document;
}

std::string text_summary(const Document& document, const Results& results) {
  std::string text = added_line(fmt::format("{}: {}", document.title, document.subtitle));
  for (const auto& [label, value, note] : document.figures)
    text += added_line(fmt::format("  {}: {}{}", label, value, note.empty() ? "" : " (" + note + ")"));
  for (const Section& section : document.sections) {
    if (!section.brief) continue;
    text += '\n' + added_line(section.title);
    for (const Block& block : section.blocks) {
      if (const auto* paragraph = std::get_if<Paragraph>(&block)) text += added_line(paragraph->text);
      if (const auto* table = std::get_if<Table>(&block)) text += as_text(*table);
    }
  }
  if (results.assessment) return text + '\n' + acceptance::summary(*results.assessment);
  return text + '\n' +
         labelled_line("Outcome", fmt::format("{}. {}", document.banner.word,
                                              fmt::join(document.banner.sentences, " ")));
}

}  // namespace tandem::report
