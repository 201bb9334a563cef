// A bad adapter or cable slows all of its node's links, and only one link of any other node. So a node is
// judged by its best link.
#include <fmt/core.h>

#include <algorithm>

#include "acceptance/findings.hpp"
#include "formats/quantities.hpp"

namespace tandem::acceptance {
namespace {

std::string show_bandwidth(double gb_per_s) { return fmt::format("{:.3g} GB/s", gb_per_s); }

void publish(const RunEvidence& run, Roster& roster, Assessment& assessment) {
  std::map<std::string, double> best;
  for (const Link& link : run.links) {
    const LinkFigures& named = assessment.links.emplace_back(LinkFigures{
        run.opening.members[link.first].host, run.opening.members[link.second].host, link.gb_per_s});
    for (const std::string& host : {named.first, named.second})
      best[host] = std::max(best[host], link.gb_per_s);
  }
  for (const auto& [host, value] : best) {
    std::optional<Figure>& known = roster.node(host).network;
    if (!known || value < known->value) known = Figure{.value = value};
  }
}

void compare_with_peers(Roster& roster) {
  std::map<std::pair<std::string_view, Index>, std::vector<Figure*>> groups;
  for (NodeFigures& node : roster.nodes) {
    if (node.network) groups[{node.cpu, node.gpus}].push_back(&*node.network);
  }
  for (const auto& [kind, figures] : groups) {
    std::vector<double> values;
    for (const Figure* figure : figures) values.push_back(figure->value);
    const Standard standard = standard_of(std::move(values));
    // Two nodes have one link, which says nothing about either.
    if (standard.peers < 3) continue;
    for (Figure* figure : figures) figure->behind = 1 - figure->value / standard.median;
  }
}

Finding least_bandwidth(double least, const Roster& roster, bool measured) {
  Inquiry inquiry("min-network-gb-per-s", "Each node's bandwidth", "at least " + show_bandwidth(least), true);
  if (!measured) return inquiry.conclude_with_nothing("no links");
  std::optional<double> lowest;
  for (const NodeFigures& node : roster.nodes) {
    if (!node.network) {
      inquiry.lack(blame_node(node, "none of its links was measured"));
      continue;
    }
    const double value = node.network->value;
    lowest = std::min(lowest.value_or(value), value);
    if (value < least) inquiry.miss(blame_node(node, "its best link carries " + show_bandwidth(value)));
  }
  return inquiry.conclude("lowest " + show_bandwidth(lowest.value()));
}

Finding distance(double most, bool demanded, const Roster& roster) {
  Inquiry inquiry("max-network-behind", "Bandwidth behind the median", "at most " + show_percent(most),
                  demanded);
  std::optional<double> furthest;
  for (const NodeFigures& node : roster.nodes) {
    const std::optional<double> behind = node.network ? node.network->behind : std::nullopt;
    furthest = std::max(furthest, behind);
    if (behind > most) {
      inquiry.miss(
          blame_node(node, fmt::format("its best link carries {}, {} behind the median",
                                       show_bandwidth(node.network.value().value), show_percent(behind))));
    }
  }
  if (!furthest) return inquiry.conclude_with_nothing("no links among three like nodes");
  for (const NodeFigures& node : roster.nodes) {
    if (demanded && !(node.network && node.network->behind))
      inquiry.lack(blame_node(node, "it was not compared"));
  }
  return inquiry.conclude("up to " + show_percent(furthest));
}

}  // namespace

void judge_network(const Criteria& criteria, const Evidence& evidence, Roster& roster,
                   Assessment& assessment) {
  for (const RunEvidence& run : evidence.runs()) publish(run, roster, assessment);
  compare_with_peers(roster);
  std::vector<Finding>& findings = assessment.findings;
  if (criteria.min_network_gb_per_s)
    findings.push_back(least_bandwidth(*criteria.min_network_gb_per_s, roster, !assessment.links.empty()));
  if (const double most = criteria.max_network_behind.value_or(kDefaultNetworkBehind); most < kAnyDistance)
    findings.push_back(distance(most, criteria.max_network_behind.has_value(), roster));
}

}  // namespace tandem::acceptance
