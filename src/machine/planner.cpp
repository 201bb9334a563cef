#include "machine/planner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/advice.hpp"
#include "machine/draft.hpp"
#include "machine/overrides.hpp"
#include "machine/text.hpp"

namespace tandem::machine {
namespace {

std::vector<Distance> core_distances(const Topology& topology, const RankRequest& rank,
                                     const PciDevice* gpu) {
  std::vector<Distance> row;
  row.reserve(topology.cores.size());
  for (const auto& core : topology.cores) {
    row.push_back(cpus_within(core, rank.cpus).empty() ? Distance::Forbidden : distance(core, gpu));
  }
  if (std::count(row.begin(), row.end(), Distance::Forbidden) == std::ssize(row)) {
    throw SiteError(fmt::format("hwloc shows none of a rank's CPUs ({})", format_list(rank.cpus)));
  }
  return row;
}

// A rank that is bound to part of the node takes a GPU next to that part.
std::vector<int> choose_gpus(const Topology& topology, const NodeRequest& request) {
  const auto all = distinct_gpus(request);
  const auto index_in = [](const std::vector<VisibleGpu>& gpus, const VisibleGpu& gpu) {
    return static_cast<int>(std::find(gpus.begin(), gpus.end(), gpu) - gpus.begin());
  };
  Distances distances;
  for (const auto& rank : request.ranks) {
    auto& row = distances.emplace_back(all.size(), Distance::Forbidden);
    for (const auto& gpu : rank.gpus) {
      const auto cores = core_distances(topology, rank, topology.find(gpu.pci_id));
      row[index_in(all, gpu)] = *std::min_element(cores.begin(), cores.end());
    }
  }
  auto choices = deal_one_each(distances);
  for (std::size_t rank = 0; rank < choices.size(); ++rank) {
    choices[rank] = index_in(request.ranks[rank].gpus, all[choices[rank]]);
  }
  return choices;
}

void assign_gpus(const std::vector<int>& choices, const NodeRequest& request, std::vector<RankPlan>& plans) {
  std::vector<VisibleGpu> chosen;
  chosen.reserve(plans.size());
  for (std::size_t rank = 0; rank < plans.size(); ++rank)
    chosen.push_back(request.ranks[rank].gpus[choices[rank]]);
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    plans[rank].gpu = choices[rank];
    plans[rank].ranks_on_gpu = static_cast<int>(std::count(chosen.begin(), chosen.end(), chosen[rank]));
  }
}

// The first PU of every core, then the second of every core, and so on down to `depth`.
std::vector<int> spread_over(const std::vector<std::vector<int>>& cores, Index depth) {
  std::vector<int> cpus;
  for (Index level = 0; level < depth; ++level) {
    const auto before = cpus.size();
    for (const auto& core : cores) {
      if (level < std::ssize(core)) cpus.push_back(core[level]);
    }
    if (cpus.size() == before) break;
  }
  return cpus;
}

// `cores` holds the PUs of each of the rank's cores, nearest first.
void place_threads(std::vector<std::vector<int>> cores, const NodeRequest& request,
                   const SiteOptions& options, RankPlan& plan) {
  Index busy_limit = kUnlimited;  // threads that the rank can keep busy without being throttled
  if (request.cpu_quota) {
    busy_limit = std::max<Index>(static_cast<Index>(*request.cpu_quota) / std::ssize(request.ranks), 1);
  }

  plan.driver_cpu = cores.front().front();
  plan.driver_has_core = plan.gpu != kNoGpu && cores.size() > 1 && busy_limit > 1;
  if (plan.driver_has_core) {
    cores.erase(cores.begin());
    --busy_limit;
  }

  const auto cpus = spread_over(cores, kUnlimited);
  Index threads = std::ssize(spread_over(cores, options.threads_per_core));
  // OMP_NUM_THREADS is often left over from a launch with fewer ranks, so it cannot overfill a rank.
  if (request.omp_threads) threads = std::min<Index>(*request.omp_threads, std::ssize(cpus));
  threads = options.threads ? *options.threads : std::min(threads, busy_limit);
  for (Index thread = 0; thread < threads; ++thread)
    plan.compute_cpus.push_back(cpus[thread % std::ssize(cpus)]);
}

// The memory of those of the rank's working cores that are nearest to its GPU.
std::vector<int> choose_numa(const Topology& topology, const RankPlan& plan,
                             const std::vector<Distance>& row) {
  const auto busy = busy_cpus(plan.compute_cpus, plan.driver_cpu);
  std::vector<int> nodes;
  for (const int index : plan.cores) {
    const Core& core = topology.cores[index];
    if (core.numa && row[index] == row[plan.cores.front()] && !cpus_within(core, busy).empty()) {
      nodes.push_back(*core.numa);
    }
  }
  if (!nodes.empty()) return sorted_set(nodes);
  // Its cores have no memory of their own, or none that the cgroup allows.
  for (const auto& core : topology.cores) {
    if (core.numa) nodes.push_back(*core.numa);
  }
  return sorted_set(nodes);
}

}  // namespace

std::vector<VisibleGpu> distinct_gpus(const NodeRequest& request) {
  std::vector<VisibleGpu> all;
  for (const auto& rank : request.ranks) {
    for (const auto& gpu : rank.gpus) {
      if (!std::ranges::contains(all, gpu)) all.push_back(gpu);
    }
  }
  return all;
}

std::vector<int> busy_cpus(std::vector<int> compute_cpus, int driver_cpu) {
  compute_cpus.push_back(driver_cpu);
  return sorted_set(std::move(compute_cpus));
}

NodePlan plan_node(const Topology& topology, NodeRequest request, const SiteOptions& options) {
  if (options.threads.value_or(1) < 1 || options.threads_per_core < 1) {
    throw SiteError("--threads and --threads-per-core must be at least 1");
  }
  const Overrides overrides = read_overrides(options, topology, request);
  for (std::size_t rank = 0; rank < overrides.cpus.size(); ++rank)
    request.ranks[rank].cpus = overrides.cpus[rank];

  std::vector<RankPlan> plans(request.ranks.size());
  if (!request.ranks.front().gpus.empty()) {
    assign_gpus(overrides.gpu.empty() ? choose_gpus(topology, request) : overrides.gpu, request, plans);
  }

  std::vector<const PciDevice*> gpus;
  Distances distances;
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    const int gpu = plans[rank].gpu;
    gpus.push_back(gpu == kNoGpu ? nullptr : topology.find(request.ranks[rank].gpus[gpu].pci_id));
    distances.push_back(core_distances(topology, request.ranks[rank], gpus.back()));
  }

  const auto hands = deal_all(distances);
  std::vector<Index> tenants(topology.cores.size());
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    RankPlan& plan = plans[rank];
    plan.cores = hands[rank];
    std::vector<std::vector<int>> cores;
    for (const int index : plan.cores) {
      // Ranks that must share a core start on different PUs of it.
      auto& cpus = cores.emplace_back(cpus_within(topology.cores[index], request.ranks[rank].cpus));
      std::rotate(cpus.begin(), cpus.begin() + tenants[index]++ % std::ssize(cpus), cpus.end());
    }
    place_threads(std::move(cores), request, options, plan);
    plan.numa = overrides.numa.empty() ? choose_numa(topology, plan, distances[rank]) : overrides.numa[rank];
    plan.nic = nearest_nic(
        topology, gpus[rank] != nullptr ? gpus[rank]->position : topology.cores[plan.cores.front()].position);
  }
  return {plans, advise(topology, request, options, plans)};
}

}  // namespace tandem::machine
