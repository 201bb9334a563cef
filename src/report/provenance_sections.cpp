#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "formats/quantities.hpp"
#include "report/pieces.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

constexpr std::size_t kMostVariants = 8;  ///< of one property, or of the inputs and commands

// As a shell takes it, so that it can be pasted.
std::string quoted(const std::string& argument) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=%/.,:@";
  if (!argument.empty() && argument.find_first_not_of(kPlain) == std::string::npos) return argument;
  std::string text = "'";
  for (const char byte : argument) text += byte == '\'' ? "'\\''" : std::string(1, byte);
  return text + "'";
}

std::string command_of(const Provenance& provenance) {
  return fmt::format("{}", fmt::join(provenance.command | std::views::transform(quoted), " "));
}

// A value that few nodes have is marked, and those nodes are named.
Table table_of_equipment(const Equipment& equipment) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> hosts_with;
  for (const auto& [host, node] : equipment) {
    for (const auto& [name, value] : node.properties) hosts_with[name][value].push_back(host);
  }
  Table table{"Hardware and software", {{"Part"}, {"Found"}, {"On"}}};
  for (const char* name : kPropertyNames) {
    const auto& values = hosts_with[name];
    std::vector<std::pair<std::string, std::vector<std::string>>> sorted(values.begin(), values.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second.size(); });
    for (std::size_t at = 0; at < std::min(sorted.size(), kMostVariants); ++at) {
      const auto& [value, hosts] = sorted[at];
      const std::string usual =
          hosts.size() == equipment.size() ? "all nodes" : counted(std::ssize(hosts), "node");
      table.rows.push_back({{name, value,
                             equipment.size() == 1 ? ""
                             : at == 0             ? usual
                                                   : show_hosts(hosts)},
                            at == 0 ? Tone::Plain : Tone::Warning});
    }
    table.left_out += std::max<Index>(0, std::ssize(sorted) - Index{kMostVariants});
  }
  return table;
}

Table table_of_runs(const Results& results) {
  auto runs = results.runs | std::views::transform([](const Run& run) { return &run; }) |
              std::ranges::to<std::vector>();
  std::ranges::stable_sort(runs, {}, &Run::is_complete);
  return table_of("Runs", {{"File"}, {"Started"}, figures("Lasted"), figures("Ranks"), {"State"}}, runs,
                  [](const Run* run) {
                    std::string state = run->is_complete()    ? "ended"
                                        : run->signal.empty() ? "cut short"
                                                              : "stopped by " + run->signal;
                    if (run->launches.size() > 1)
                      state += ", in " + counted(std::ssize(run->launches), "start");
                    const Provenance& provenance = run->provenance();
                    const double seconds = std::max(0.0, seconds_between(provenance.start, run->last_seen));
                    return Row{
                        {run->file, show_time(provenance.start),
                         (run->ended || !run->signal.empty() ? "" : "at least ") + show_duration(seconds),
                         grouped(std::ssize(provenance.ranks)), state},
                        run->is_complete() ? Tone::Plain : Tone::Warning};
                  });
}

/// Texts of one kind, each once.
class Distinct {
 public:
  void add(std::string caption, const std::string& text) {
    if (texts_.insert(text).second && listings_.size() < kMostVariants)
      listings_.push_back({std::move(caption), text});
  }

  void append_to(Section& section, std::string_view noun) const {
    section.blocks.insert(section.blocks.end(), listings_.begin(), listings_.end());
    if (const Index more = std::ssize(texts_) - std::ssize(listings_); more > 0)
      section.blocks.emplace_back(Paragraph{fmt::format("The results files have {}.", counted(more, noun))});
  }

 private:
  std::set<std::string> texts_;
  std::vector<Listing> listings_;
};

std::string show_plan(const acceptance::Opening& opening) {
  std::vector<std::string> stages;
  for (const acceptance::Stage stage : opening.stages) {
    std::string& text = stages.emplace_back(name_of(stage));
    if (stage == acceptance::Stage::Gpu) text += " after a soak of " + show_duration(opening.soak_seconds);
    if (stage == acceptance::Stage::BurnIn) text += " for " + show_duration(opening.burn_in_seconds);
  }
  return fmt::format("{}", fmt::join(stages, ", "));
}

}  // namespace

std::string subtitle_of(const Results& results, const Equipment& equipment) {
  Time first = Time::max();
  Time last = Time::min();
  for (const Run& run : results.runs) {
    first = std::min(first, run.provenance().start);
    last = std::max(last, run.last_seen);
  }
  return fmt::format("{}, from {} to {}", show_size(equipment), show_time(first), show_time(last));
}

void add_provenance(Document& document, const Results& results, const Equipment& equipment) {
  Distinct commands;
  Distinct inputs;
  std::set<std::string> notices;
  for (const Run& run : results.runs) {
    for (const Launch& launch : run.launches) {
      const Provenance& provenance = launch.provenance;
      commands.add(results.runs.size() == 1 ? "Command" : "Command of " + run.file, command_of(provenance));
      if (provenance.input) inputs.add("Input " + provenance.input->path, provenance.input->text);
      notices.insert(provenance.notices.begin(), provenance.notices.end());
    }
  }
  std::set<std::string> plans;
  for (const acceptance::Opening& opening : results.openings) {
    plans.insert((opening.one_of.empty() ? "In one job: " : "On each node by itself: ") + show_plan(opening));
    for (const InputFile& config : opening.configs) inputs.add("Criteria " + config.path, config.text);
  }

  std::vector<std::string> remarks = results.losses;
  remarks.insert(remarks.end(), notices.begin(), notices.end());
  Section section{
      "Provenance",
      {table_of_equipment(equipment), table_of_runs(results),
       table_of("", {{"Stages"}}, std::vector(plans.begin(), plans.end()),
                [](const std::string& plan) { return Row{{plan}}; }),
       table_of("", {{"Notices"}}, remarks, [](const std::string& text) { return Row{{text}}; })}};
  commands.append_to(section, "more command");
  inputs.append_to(section, "more input");

  const Run& first = results.runs.front();
  std::string environment;
  for (const auto& [name, value] : first.provenance().environment)
    environment += fmt::format("{}={}\n", name, value);
  section.blocks.emplace_back(
      Listing{"Environment of rank 0" + (results.runs.size() == 1 ? "" : " in " + first.file), environment});
  document.sections.push_back(std::move(section));
}

}  // namespace tandem::report
