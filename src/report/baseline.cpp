#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/findings.hpp"
#include "report/pieces.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

constexpr double kNotableFall = 0.05;

struct Rate {
  double value = 0;
  std::string n;
  bool is_bandwidth = false;
};

struct Rates {
  std::map<std::string, Rate> overall;
  std::map<std::string, Rate> parts;  ///< nodes, GPUs and links, or settings
};

void add_assessment(Rates& rates, const acceptance::Assessment& assessment) {
  std::map<std::string, std::vector<Rate>> kinds;
  const auto add = [&](const std::string& kind, const std::string& name, const auto& figure) {
    if (!figure) return;
    const bool is_bandwidth = kind == "link";
    const Rate rate{figure->value, is_bandwidth ? "" : std::to_string(figure->n), is_bandwidth};
    kinds[kind].push_back(rates.parts[name] = rate);
  };
  for (const acceptance::NodeFigures& node : assessment.nodes) {
    add("node", node.host, node.rate);
    add("link", node.host + ", best link", node.network);
  }
  for (const acceptance::GpuFigures& gpu : assessment.gpus)
    add("GPU", gpu.member.host + ", GPU " + gpu.member.pci_id, gpu.rate);
  for (const auto& [kind, all] : kinds) {
    std::vector<double> values;
    for (const Rate& rate : all) values.push_back(rate.value);
    (rates.overall["Median " + kind] = all.front()).value = acceptance::standard_of(std::move(values)).median;
  }
  if (const auto& system = assessment.system)
    rates.overall["Whole system"] = {system->value, std::to_string(system->n)};
}

Rates rates_of(const Results& results) {
  Rates rates;
  if (results.assessment) {
    add_assessment(rates, *results.assessment);
    return rates;
  }
  // Rates are paired by name, so the marks keep native and emulated ones apart. Where two have one name, the
  // faster comes first and stays.
  for (const Repeats& each : rank_settings(results)) {
    const Rate rate{each.rates.median, each.setting().n()};
    rates.overall.emplace(marked("Whole system", each.setting()), rate);
    const std::string name = fmt::format("{}, {}, {}", show_problem(each.setting()),
                                         each.tests.front()->variant, each.setting().swap());
    rates.parts.emplace(marked(name, each.setting()), rate);
  }
  return rates;
}

Table compare_rates(std::string caption, const std::map<std::string, Rate>& now,
                    const std::map<std::string, Rate>& before) {
  struct Change {
    std::string name;
    Rate before;
    Rate now;
    double ratio = 0;
  };
  std::vector<Change> changes;
  for (const auto& [name, rate] : now) {
    if (const auto old = before.find(name); old != before.end() && old->second.value > 0)
      changes.push_back({name, old->second, rate, rate.value / old->second.value});
  }
  std::ranges::stable_sort(changes, {}, &Change::ratio);
  const auto show = [](const Rate& rate) {
    return rate.is_bandwidth ? show_number(rate.value) + " GB/s" : show_rate(rate.value);
  };
  return table_of(
      std::move(caption), {{"Of"}, figures("Baseline"), figures("Now"), figures("Change"), {"Note"}}, changes,
      [&](const Change& change) {
        const bool same_size = change.before.n == change.now.n;
        return Row{{change.name, show(change.before), show(change.now), show_change(change.ratio),
                    same_size ? "" : fmt::format("N was {}, now {}", change.before.n, change.now.n)},
                   change.ratio < 1 - kNotableFall ? Tone::Warning : Tone::Plain};
      });
}

/// Gathers the hosts that had the same change in one row.
class Changes {
 public:
  void note(const std::string& what, const std::string& before, const std::string& now,
            const std::string& host = "") {
    if (before != now) hosts_[{what, before, now}].push_back(host);
  }

  void note_all(const std::string& prefix, const Properties& before, const Properties& now,
                const std::string& host = "") {
    for (const auto& [name, value] : before)
      note(prefix + name, value, now.contains(name) ? now.at(name) : "none", host);
    for (const auto& [name, value] : now) {
      if (!before.contains(name)) note(prefix + name, "none", value, host);
    }
  }

  void append_to(Section& section, std::string caption, std::string if_none) const {
    if (hosts_.empty()) {
      section.blocks.emplace_back(Paragraph{std::move(if_none)});
      return;
    }
    Table table{std::move(caption), {{"What"}, {"Baseline"}, {"Now"}, {"On"}}};
    for (const auto& [change, hosts] : hosts_)
      table.rows.push_back({{change[0], change[1], change[2], show_hosts(hosts)}});
    section.blocks.emplace_back(std::move(table));
  }

 private:
  std::map<std::array<std::string, 3>, std::vector<std::string>> hosts_;
};

void compare_equipment(Section& section, const Equipment& now, const Equipment& before) {
  Changes kinds;
  Changes parts;
  for (const auto& [host, old] : before) {
    const auto found = now.find(host);
    if (found == now.end()) {
      parts.note("A node", "there", "missing", host);
      continue;
    }
    const NodeEquipment& node = found->second;
    kinds.note_all("", old.properties, node.properties, host);
    parts.note_all("GPU at ", old.gpus, node.gpus, host);
    // Only root can read a node's serial.
    if (!old.serial.empty() && !node.serial.empty())
      parts.note("A node's serial", old.serial, node.serial, host);
  }
  bool shares_a_host = false;
  for (const auto& [host, node] : now) {
    if (before.contains(host)) {
      shares_a_host = true;
    } else {
      parts.note("A node", "missing", "there", host);
    }
  }
  // A batch system gives a job other nodes each time.
  if (!shares_a_host && !now.empty() && !before.empty())
    kinds.note_all("", before.begin()->second.properties, now.begin()->second.properties, now.begin()->first);
  kinds.append_to(section, "Hardware and software", "The models and versions are the same.");
  parts.append_to(section, "Nodes and serials",
                  "The hosts are the same, and so are all serials that are known.");
}

Properties outcomes_of(const Results& results) {
  Properties outcomes;
  for (const acceptance::Finding& finding : results.assessment->findings)
    outcomes[finding.name] = fmt::format("{} ({})", name_of(finding.outcome), finding.required);
  return outcomes;
}

std::set<std::string> inputs_of(const Results& results) {
  std::set<std::string> texts;
  for (const Run& run : results.runs) {
    if (run.provenance().input) texts.insert(run.provenance().input->text);
  }
  return texts;
}

}  // namespace

Section compare(const Results& now, const Results& baseline) {
  const Equipment old_equipment = equipment_of(baseline);
  Section section{.title = "Since the baseline", .brief = true};
  const auto say = [&](std::string text, Tone tone) {
    section.blocks.emplace_back(Paragraph{std::move(text), tone});
  };
  const std::string verdict =
      baseline.assessment ? fmt::format(" Its verdict was {}.", name_of(baseline.assessment->decision)) : "";
  say(fmt::format(
          "The baseline is {}: {}.{}",
          baseline.files.size() == 1 ? baseline.files.front() : counted(std::ssize(baseline.files), "file"),
          subtitle_of(baseline, old_equipment), verdict),
      Tone::Plain);
  if (!baseline.losses.empty() || !std::ranges::all_of(baseline.runs, &Run::is_complete))
    say("The baseline is incomplete.", Tone::Warning);
  if (inputs_of(now) != inputs_of(baseline)) say("The input files differ.", Tone::Plain);
  if (now.has_emulation() || baseline.has_emulation())
    say("An emulated rate is compared only with one that has as many moduli, and never with a native one.",
        Tone::Warning);

  const Rates rates = rates_of(now);
  const Rates old_rates = rates_of(baseline);
  Table overall = compare_rates("Rates", rates.overall, old_rates.overall);
  if (overall.rows.empty()) say("The two have no rate in common.", Tone::Warning);
  section.blocks.emplace_back(std::move(overall));
  if (rates.parts.size() > 1) {
    section.blocks.emplace_back(
        compare_rates(now.assessment ? "Parts, the largest fall first" : "Settings, the largest fall first",
                      rates.parts, old_rates.parts));
  }
  if (now.assessment && baseline.assessment) {
    Changes criteria;
    criteria.note_all("", outcomes_of(baseline), outcomes_of(now));
    criteria.append_to(section, "Criteria", "The criteria and their outcomes are the same.");
  }
  compare_equipment(section, equipment_of(now), old_equipment);
  return section;
}

}  // namespace tandem::report
