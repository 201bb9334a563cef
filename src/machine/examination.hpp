// Takes the doctor's measurements.
#pragma once

#include <vector>

#include "machine/checkup.hpp"

namespace tandem::machine {

/// Collective, and under 30 s at any number of ranks. Every rank's checkup, on rank 0.
std::vector<RankCheckup> examine(const Communicator& world, const Site& site);

}  // namespace tandem::machine
