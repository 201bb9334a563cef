#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "acceptance/findings.hpp"
#include "formats/quantities.hpp"
#include "machine/text.hpp"
#include "report/pieces.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

using acceptance::Assessment;
using acceptance::Course;
using acceptance::Culprit;
using acceptance::Decision;
using acceptance::Finding;
using acceptance::GpuFigures;
using acceptance::NodeFigures;
using acceptance::Outcome;
using PartRate = std::optional<acceptance::Figure>;

Tone tone_of(Outcome outcome) {
  constexpr std::array kTones{Tone::Plain, Tone::Good, Tone::Warning, Tone::Bad};
  return kTones.at(static_cast<int>(outcome));
}

Banner banner_of(const Assessment& assessment) {
  const bool rejected = assessment.decision == Decision::Rejected;
  Banner banner{capitalised(name_of(assessment.decision)),
                assessment.passes() ? Tone::Good
                : rejected          ? Tone::Bad
                                    : Tone::Warning,
                {assessment.reason}};
  if (rejected && !assessment.complete) banner.word += ", and incomplete";
  std::vector<std::string> absent;
  std::vector<std::string> named;
  for (const NodeFigures& node : assessment.nodes) {
    if (!node.absence.empty()) {
      absent.push_back(node.host);
    } else if (node.flagged) {
      named.push_back(node.host);
    }
  }
  if (!named.empty()) banner.sentences.push_back(fmt::format("Flagged: {}.", show_hosts(named)));
  if (!absent.empty()) banner.sentences.push_back(fmt::format("Absent or left out: {}.", show_hosts(absent)));
  return banner;
}

template <class Part>
void add_median(Document& document, const std::vector<Part>& parts, std::string_view noun) {
  std::vector<double> rates;
  for (const Part& part : parts) {
    if (part.rate) rates.push_back(part.rate->value);
  }
  if (rates.empty()) return;
  const double median = acceptance::standard_of(rates).median;  // the one that the criteria speak of
  const bool alone = rates.size() == 1;
  document.figures.push_back(
      {alone ? capitalised(noun) + " alone" : fmt::format("Median of {}", counted(std::ssize(rates), noun)),
       show_rate(median), alone ? "" : "slowest " + show_rate(std::ranges::min(rates))});
}

void add_figures(Document& document, const Results& results) {
  const Assessment& assessment = *results.assessment;
  if (const PartRate& system = assessment.system)
    document.figures.push_back({"Whole system", show_rate(system->value), fmt::format("N = {}", system->n)});
  add_median(document, assessment.nodes, "node");
  add_median(document, assessment.gpus, "GPU");
  if (results.best) add_efficiency(document, results.best->test);
  if (assessment.burn_ins.empty()) return;
  Index solves = 0;
  Index failed = 0;
  double shortest = HUGE_VAL;
  for (const Course& course : assessment.burn_ins) {
    solves += course.solves;
    failed += course.failed;
    shortest = std::min(shortest, course.seconds);
  }
  document.figures.push_back(
      {assessment.burn_ins.size() > 1 ? "Shortest burn-in" : "Burn-in", show_duration(shortest),
       fmt::format("{}, {} failed", counted(solves, "solve"), failed == 0 ? "none" : grouped(failed))});
}

// Each criterion gets its share of the rows, so that one with thousands of culprits hides no other.
Table table_of_culprits(const std::vector<const Finding*>& findings) {
  Table table{.columns = {{"Host"}, {"Ranks"}, {"PCI id"}, {"Serial"}, {"Criterion"}, {"Problem"}}};
  std::size_t waiting =
      std::ranges::count_if(findings, [](const Finding* each) { return !each->culprits.empty(); });
  for (const Finding* finding : findings) {
    if (finding->culprits.empty()) continue;
    const std::size_t shown = std::min(finding->culprits.size(), (kMostRows - table.rows.size()) / waiting--);
    for (const Culprit& culprit : std::span(finding->culprits).first(shown)) {
      table.rows.push_back(
          {{culprit.host.empty() ? "The system" : culprit.host, machine::format_list(culprit.ranks),
            culprit.pci_id, culprit.serial, finding->name, culprit.problem},
           tone_of(finding->outcome)});
    }
    table.left_out += static_cast<Index>(finding->culprits.size() - shown);
  }
  return table;
}

void add_criteria(Document& document, const Assessment& assessment) {
  std::vector<const Finding*> findings;
  findings.reserve(assessment.findings.size());
  for (const Finding& finding : assessment.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, std::greater(), &Finding::outcome);
  Table criteria{.columns = {{"Outcome"}, {"Criterion"}, {"Required"}, {"Measured"}, figures("Culprits")}};
  for (const Finding* finding : findings) {
    criteria.rows.push_back(
        {{capitalised(name_of(finding->outcome)), finding->name, finding->required, finding->measured,
          finding->culprits.empty() ? "" : grouped(finding->culprits.size())},
         tone_of(finding->outcome)});
  }
  document.sections.push_back({"Criteria", {criteria}});
  if (const Table culprits = table_of_culprits(findings); !culprits.rows.empty())
    document.sections.push_back({"Culprits", {culprits}});
}

Measured value_of(const PartRate& rate) { return rate ? Measured(rate->value) : std::nullopt; }

std::string to_median(const PartRate& rate) {
  return rate && rate->behind ? show_change(1 - *rate->behind) : "";
}

std::string show_spread(const PartRate& rate) { return rate ? show_percent(rate->spread) : ""; }

template <class Part>
std::vector<const Part*> outliers_first(const std::vector<Part>& parts) {
  std::vector<const Part*> sorted;
  sorted.reserve(parts.size());
  for (const Part& part : parts) sorted.push_back(&part);
  std::ranges::stable_sort(sorted, std::greater(), [](const Part* part) {
    return std::pair(part->flagged, part->rate ? part->rate->behind.value_or(0) : HUGE_VAL);
  });
  return sorted;
}

const std::string& host_of(const NodeFigures& node) { return node.host; }
const std::string& host_of(const GpuFigures& gpu) { return gpu.member.host; }

// In the order of the hosts' names, in which a bad rack shows as a cluster of points.
template <class Part, class Value>
Chart chart_by_host(std::string title, const std::vector<Part>& parts, Value value) {
  Chart chart{std::move(title), "Hosts", {{"", Mark::Dots}, {"flagged", Mark::Crosses}}};
  // A shorter name first, so that n9 comes before n10.
  std::map<std::pair<std::size_t, std::string>, std::vector<const Part*>> hosts;
  for (const Part& part : parts) hosts[{host_of(part).size(), host_of(part)}].push_back(&part);
  for (const auto& [key, there] : hosts) {
    for (std::size_t at = 0; at < there.size(); ++at) {
      const double offset = 0.7 * ((static_cast<double>(at) + 0.5) / static_cast<double>(there.size()) - 0.5);
      chart.series[there[at]->flagged ? 1 : 0].points.push_back(
          {static_cast<double>(chart.x_names.size()) + offset, value(*there[at])});
    }
    chart.x_names.push_back(key.second);
  }
  return chart;
}

template <class Part>
Chart rates_by_host(std::string_view noun, const std::vector<Part>& parts, Measured required) {
  Measured fastest;
  for (const Part& part : parts) fastest = std::max(fastest, value_of(part.rate));
  const RateUnit unit(fastest.value_or(0));
  Chart chart =
      chart_by_host(fmt::format("Each {} alone, {}", noun, unit.name), parts,
                    [&](const Part& part) { return value_of(part.rate).value_or(kNoValue) / unit.gflops; });
  if (required) chart.levels = {{"required: " + show_rate(required), *required / unit.gflops, Tone::Bad}};
  return chart;
}

void add_nodes(Document& document, const Assessment& assessment, const acceptance::Criteria& criteria) {
  const Table table = table_of(
      "Outliers first",
      {{"Host"},
       {"State"},
       {"Serial"},
       figures("GPUs"),
       figures("Rate alone"),
       figures("To median"),
       figures("Spread"),
       figures("Link, GB/s"),
       figures("GPUs' W"),
       figures("°C")},
      outliers_first(assessment.nodes), [](const NodeFigures* node) {
        const bool present = node->absence.empty();
        return Row{{node->host,
                    !present        ? "took no part"
                    : node->flagged ? "flagged"
                                    : "",
                    node->serial, node->gpus > 0 ? grouped(node->gpus) : "", show_rate(value_of(node->rate)),
                    to_median(node->rate), show_spread(node->rate), show_number(value_of(node->network)),
                    grouped(node->sensors.watts), grouped(node->sensors.celsius)},
                   node->flagged ? Tone::Warning : Tone::Plain};
      });
  Charts charts;
  if (assessment.nodes.size() > 1) {
    Chart links = chart_by_host("Each node's best link, GB/s", assessment.nodes, [](const NodeFigures& node) {
      return value_of(node.network).value_or(kNoValue);
    });
    if (criteria.min_network_gb_per_s)
      links.levels = {{"required", *criteria.min_network_gb_per_s, Tone::Bad}};
    charts.charts = {rates_by_host("node", assessment.nodes, criteria.min_node_gflops), std::move(links)};
  }
  document.sections.push_back({"Nodes", {table, charts}});
}

void add_gpus(Document& document, const Assessment& assessment, const acceptance::Criteria& criteria) {
  const std::vector<GpuFigures>& gpus = assessment.gpus;
  if (gpus.empty()) return;
  const Table table = table_of(
      "Outliers first, with the highest power and temperature and the lowest clock of any solve",
      {{"Host"},
       {"PCI id"},
       {"Serial"},
       figures("Rate alone"),
       figures("To median"),
       figures("Spread"),
       figures("W"),
       figures("°C"),
       figures("MHz"),
       {"State"}},
      outliers_first(gpus), [](const GpuFigures* gpu) {
        const std::string trouble = show_trouble(gpu->sensors);
        return Row{{gpu->member.host, gpu->member.pci_id, gpu->member.serial, show_rate(value_of(gpu->rate)),
                    to_median(gpu->rate), show_spread(gpu->rate), grouped(gpu->sensors.watts),
                    grouped(gpu->sensors.celsius), grouped(gpu->sensors.clock_mhz),
                    trouble.empty() && gpu->flagged ? "flagged" : trouble},
                   gpu->flagged ? Tone::Warning : Tone::Plain};
      });
  const auto sensor = [&](std::string title, Measured acceptance::Sensors::* reading) {
    return chart_by_host(std::move(title), gpus,
                         [&](const GpuFigures& gpu) { return (gpu.sensors.*reading).value_or(kNoValue); });
  };
  Charts charts;
  if (gpus.size() > 1) {
    charts.charts = {rates_by_host("GPU", gpus, criteria.min_gpu_gflops),
                     sensor("Highest temperature, °C", &acceptance::Sensors::celsius),
                     sensor("Highest power, W", &acceptance::Sensors::watts)};
  }
  document.sections.push_back({"GPUs", {table, charts}});
}

void add_network(Document& document, const Assessment& assessment) {
  std::vector<acceptance::LinkFigures> links = assessment.links;
  if (links.empty()) return;
  std::ranges::stable_sort(links, {}, &acceptance::LinkFigures::gb_per_s);
  const double median = links[links.size() / 2].gb_per_s;
  const Table table = table_of(
      "Pairs of nodes, slowest first", {{"Between"}, {"And"}, figures("GB/s"), figures("To median")}, links,
      [&](const acceptance::LinkFigures& link) {
        return Row{
            {link.first, link.second, show_number(link.gb_per_s), show_change(link.gb_per_s / median)}};
      },
      0);
  document.sections.push_back({"Network", {table}});
}

void add_system(Document& document, const Results& results) {
  std::vector<const Test*> tests;
  for (const Run& run : results.runs) {
    for (const Test& test : run.tests) tests.push_back(&test);
  }
  if (tests.empty()) return;
  std::ranges::stable_sort(tests, {}, &Test::counts);
  Section section{"Whole system", {table_of_tests("", tests)}};
  if (results.best) section.blocks.emplace_back(charts_within(*results.best));
  document.sections.push_back(std::move(section));
}

void add_burn_in(Document& document, const Assessment& assessment) {
  if (assessment.burn_ins.empty()) return;
  std::set<std::string_view> named;
  for (const NodeFigures& node : assessment.nodes) {
    if (node.flagged) named.insert(node.host);
  }
  const bool alone = assessment.burn_ins.size() == 1;
  std::vector<History> histories{{alone ? "" : "nodes", alone ? Mark::Line : Mark::Dots},
                                 {"flagged nodes", Mark::Dots},
                                 {"a solve failed", Mark::Crosses}};
  for (const Course& course : assessment.burn_ins) {
    History& history = histories[!alone && named.contains(course.host) ? 1 : 0];
    for (const acceptance::Point& point : course.points)
      history.moments.push_back(
          {point.seconds, point.slowest_gflops, point.cpu_share, point.watts, point.celsius});
    // A failed solve has no rate, so it is marked on the line of those that passed.
    for (const double seconds : course.failure_seconds) {
      const auto next = std::ranges::lower_bound(course.points, seconds, {}, &acceptance::Point::seconds);
      const double gflops =
          course.points.empty() ? 0 : (next == course.points.end() ? next - 1 : next)->gflops;
      histories[2].moments.push_back({seconds, gflops});
    }
  }
  document.sections.push_back({"Burn-in", {charts_over_time(histories, alone ? "GPUs" : "GPUs of a node")}});
}

}  // namespace

void add_acceptance(Document& document, const Results& results) {
  const Assessment& assessment = *results.assessment;
  document.banner = banner_of(assessment);
  add_figures(document, results);
  add_criteria(document, assessment);
  add_nodes(document, assessment, results.criteria);
  add_gpus(document, assessment, results.criteria);
  add_network(document, assessment);
  add_system(document, results);
  add_burn_in(document, assessment);
}

}  // namespace tandem::report
