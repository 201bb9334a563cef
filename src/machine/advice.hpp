// What in a node's plan will cost speed, and what to do about it.
#pragma once

#include <string>
#include <vector>

#include "machine/planner.hpp"

namespace tandem::machine {

/// The sentences name no rank, so that those of like nodes are equal and can be merged.
std::vector<std::string> advise(const Topology& topology, const NodeRequest& request,
                                const SiteOptions& options, const std::vector<RankPlan>& plans);

}  // namespace tandem::machine
