// --gpu-affinity, --cpu-affinity and --mem-affinity, checked against one node.
#pragma once

#include <vector>

#include "machine/planner.hpp"

namespace tandem::machine {

/// Each has an entry for every rank of the node, or is empty if its option does not apply.
struct Overrides {
  std::vector<int> gpu;
  std::vector<std::vector<int>> cpus;
  std::vector<std::vector<int>> numa;
};

/// Throws SiteError, naming option and entry, for one that is malformed or asks for what is not there.
Overrides read_overrides(const SiteOptions& options, const Topology& topology, const NodeRequest& request);

}  // namespace tandem::machine
