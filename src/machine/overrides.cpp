#include "machine/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "machine/text.hpp"

namespace tandem::machine {
namespace {

// `available(rank)` is the sorted list of what that rank may name. Entries beyond the ranks are
// ignored, so that one string serves a full node and a part of it.
template <class Available>
std::vector<std::vector<int>> read_entries(std::string_view option, const std::string& text, Index ranks,
                                           std::string_view things, Available available) {
  if (text.empty()) return {};
  const auto entries = split(text, ':');
  if (std::ssize(entries) < ranks) {
    throw SiteError(fmt::format("{} {} needs an entry for each of the node's {}, with colons between", option,
                                text, counted(ranks, "rank")));
  }
  std::vector<std::vector<int>> lists;
  for (Index rank = 0; rank < ranks; ++rank) {
    const auto list = parse_list(entries[rank]);
    if (!list) {
      throw SiteError(
          fmt::format("{}: \"{}\" is not a list of {} such as 0 or 0-3,8", option, entries[rank], things));
    }
    const std::vector<int> allowed = available(rank);
    if (!std::includes(allowed.begin(), allowed.end(), list->begin(), list->end())) {
      throw SiteError(fmt::format("{} gives local rank {} \"{}\", but the {} open to it are {}", option, rank,
                                  entries[rank], things, format_list(allowed)));
    }
    lists.push_back(*list);
  }
  return lists;
}

}  // namespace

Overrides read_overrides(const SiteOptions& options, const Topology& topology, const NodeRequest& request) {
  const Index ranks = std::ssize(request.ranks);
  // The topology shows the first rank's cgroup, and the others may have their own.
  const auto cpus = [&](Index rank) {
    auto allowed = request.ranks[rank].cpus;
    allowed.insert(allowed.end(), topology.allowed_cpus.begin(), topology.allowed_cpus.end());
    return sorted_set(allowed);
  };
  const auto numa = [&](Index /*rank*/) { return topology.allowed_numa; };
  const auto gpus = [&](Index rank) {
    std::vector<int> ordinals(request.ranks[rank].gpus.size());
    std::iota(ordinals.begin(), ordinals.end(), 0);
    return ordinals;
  };

  Overrides overrides{
      .cpus = read_entries("--cpu-affinity", options.cpu_affinity, ranks, "CPUs", cpus),
      .numa = read_entries("--mem-affinity", options.mem_affinity, ranks, "NUMA nodes", numa)};
  if (request.ranks.front().gpus.empty()) return overrides;
  for (const auto& list : read_entries("--gpu-affinity", options.gpu_affinity, ranks, "GPUs", gpus)) {
    if (list.size() > 1) throw SiteError("--gpu-affinity takes one GPU for each rank, with colons between");
    overrides.gpu.push_back(list.front());
  }
  return overrides;
}

}  // namespace tandem::machine
