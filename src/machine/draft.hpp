// Deals things (GPUs, cores) out to ranks, which take turns to pick the nearest that is left.
#pragma once

#include <vector>

#include "machine/topology.hpp"

namespace tandem::machine {

/// distances[rank][thing]. Every rank has at least one thing that is not Distance::Forbidden.
using Distances = std::vector<std::vector<Distance>>;

/// For each rank one thing, shared only if none that it may have is left.
std::vector<int> deal_one_each(const Distances& distances);

/// For each rank its things, nearest first: all that anyone may have, as evenly as possible, and in
/// unbroken runs. A thing is shared only by ranks that would otherwise have none.
std::vector<std::vector<int>> deal_all(const Distances& distances);

}  // namespace tandem::machine
