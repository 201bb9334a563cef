#include "acceptance/roster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "acceptance/host_list.hpp"
#include "formats/quantities.hpp"

namespace tandem::acceptance {
namespace {

// The instances of a partitioned card have one PCI id.
std::string gpu_key(const Member& member) { return member.host + '\n' + member.pci_id + '\n' + member.uuid; }

void add_to_node(Sensors& node, Sensors gpu) {
  if (gpu.watts) *gpu.watts += node.watts.value_or(0);
  keep_worst(node, gpu);
}

}  // namespace

std::vector<std::string> find_missing_gpus(const std::vector<Stock>& nodes) {
  std::map<std::pair<std::string, Index>, Index> most;
  for (const Stock& node : nodes) {
    Index& gpus = most[{node.kind, node.ranks}];
    gpus = std::max(gpus, std::min(node.gpus, node.ranks));
  }
  std::vector<std::string> faults;
  for (const Stock& node : nodes) {
    const Index usual = most.at({node.kind, node.ranks});
    faults.push_back(node.gpus >= usual
                         ? ""
                         : fmt::format("it has {} for {}, where other nodes have {}",
                                       show_count(node.gpus, "GPU"), show_count(node.ranks, "rank"), usual));
  }
  return faults;
}

Roster::Roster(const Evidence& evidence, Scope scope) {
  for (const RunEvidence& run : evidence.runs()) enter(run);
  for (const GpuFigures& each : gpus) add_to_node(node(each.member.host).sensors, each.sensors);
  if (scope == Scope::Machine) add_absent(evidence);
}

GpuFigures& Roster::gpu(const Member& member) { return gpus[gpu_places_.at(gpu_key(member))]; }

void Roster::enter(const RunEvidence& run) {
  std::unordered_map<std::size_t, Index> ranks_on;
  for (int rank = 0; rank < std::ssize(run.opening.members); ++rank) {
    const Member& member = run.opening.members[rank];
    const auto [entry, is_new] = node_places_.try_emplace(member.host, nodes.size());
    if (is_new) {
      nodes.push_back({.host = member.host, .serial = member.host_serial, .cpu = member.cpu});
      stocks.push_back({.kind = member.cpu});
    }
    NodeFigures& own = nodes[entry->second];
    Stock& stock = stocks[entry->second];
    stock.ranks = std::max(stock.ranks, ++ranks_on[entry->second]);
    if (!member.left_out.empty()) own.absence = member.left_out;
    if (member.gpu.empty()) continue;
    if (gpu_places_.try_emplace(gpu_key(member), gpus.size()).second) {
      gpus.push_back({.member = member, .rank = rank});
      stock.gpus = ++own.gpus;
    }
    if (const auto read = run.sensors.find(rank); read != run.sensors.end())
      keep_worst(gpu(member).sensors, read->second);
  }
}

void Roster::add_absent(const Evidence& evidence) {
  std::set<std::string_view> lists;
  std::unordered_set<std::string> known;
  for (const RunEvidence& run : evidence.runs()) {
    if (run.opening.one_of.empty()) continue;
    lists.insert(run.opening.one_of);
    known.insert(run.opening.listed_as);
  }
  for (const std::string_view list : lists) {
    for (const std::string& host : expand_hosts(list)) {
      if (!known.insert(host).second) continue;
      // Having been in another run, such as the whole system's, does not make up for its own.
      if (node_places_.try_emplace(host, nodes.size()).second) nodes.push_back({.host = host});
      if (node(host).absence.empty()) node(host).absence = kAbsent;
    }
  }
}

Role Part::role() const {
  if (stage == Stage::Gpu) return Role::Gpu;
  return stage == Stage::Node || !run->opening.one_of.empty() ? Role::Node : Role::System;
}

Culprit Part::blame(std::string_view problem) const {
  return acceptance::blame(run->opening, series->first.ranks,
                           fmt::format("{} stage: {}", name_of(stage), problem));
}

Culprit blame(const Opening& opening, const std::vector<int>& ranks, std::string problem) {
  const Member& first = opening.members[ranks.front()];
  if (ranks.size() == 1 && !first.gpu.empty()) return blame_gpu(first, ranks.front(), std::move(problem));
  if (std::ranges::any_of(ranks, [&](int rank) { return opening.members[rank].host != first.host; }))
    return {.problem = std::move(problem)};
  return {.host = first.host, .ranks = ranks, .serial = first.host_serial, .problem = std::move(problem)};
}

Culprit blame(const Opening& opening, Stage stage, const Fault& fault) {
  const Member& member = opening.members[fault.rank];
  std::string problem = fmt::format(
      "{} stage: its {} corrupted a value, by {:.3g} times the rounding bound, while columns {} to {} were "
      "eliminated",
      name_of(stage), fault.on_gpu ? "GPU" : "CPU", fault.error, fault.first_column + 1, fault.end_column);
  if (fault.on_gpu) return blame_gpu(member, fault.rank, std::move(problem));
  return {member.host, {fault.rank}, "", member.host_serial, std::move(problem)};
}

std::vector<Part> parts_of(const Evidence& evidence) {
  std::vector<Part> parts;
  for (const RunEvidence& run : evidence.runs()) {
    for (const auto& [key, series] : run.series) parts.push_back({&run, key.first, &series});
  }
  return parts;
}

Culprit blame_gpu(const Member& member, int rank, std::string problem) {
  return {member.host, {rank}, member.pci_id, member.serial, std::move(problem)};
}

Culprit blame_node(const NodeFigures& node, std::string problem) {
  return {.host = node.host, .serial = node.serial, .problem = std::move(problem)};
}

}  // namespace tandem::acceptance
