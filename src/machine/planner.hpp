// Plans one node: a pure function from what is there and who may use it to who gets what.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/launch.hpp"
#include "machine/site.hpp"
#include "machine/topology.hpp"

namespace tandem::machine {

struct VisibleGpu {
  std::string pci_id;
  std::string uuid;  ///< tells apart the MIG instances of one card

  friend bool operator==(const VisibleGpu&, const VisibleGpu&) = default;
};

struct RankRequest {
  std::vector<int> cpus;         ///< those that it may use, sorted
  std::vector<VisibleGpu> gpus;  ///< in CUDA's order; empty on every rank of a CPU run
};

struct NodeRequest {
  std::vector<RankRequest> ranks;
  std::optional<double> cpu_quota;  ///< of all ranks together
  std::optional<int> omp_threads;
  Launcher launcher = Launcher::None;  ///< for the advice in notices
};

/// The GPUs that any rank sees, each once.
std::vector<VisibleGpu> distinct_gpus(const NodeRequest& request);

inline constexpr int kNoGpu = -1;

struct RankPlan {
  int gpu = kNoGpu;  ///< an index into the rank's own RankRequest::gpus
  int ranks_on_gpu = 0;
  std::vector<int> cores;  ///< indices into Topology::cores, nearest to the GPU first
  std::vector<int> compute_cpus;
  int driver_cpu = 0;
  bool driver_has_core = false;
  std::vector<int> numa;
  std::string nic;
};

/// The PUs that get a thread, sorted.
std::vector<int> busy_cpus(std::vector<int> compute_cpus, int driver_cpu);

struct NodePlan {
  std::vector<RankPlan> ranks;
  std::vector<std::string> notices;
};

/// Throws SiteError for options that this node cannot meet.
NodePlan plan_node(const Topology& topology, NodeRequest request, const SiteOptions& options);

}  // namespace tandem::machine
