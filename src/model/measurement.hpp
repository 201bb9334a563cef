#pragma once

#include "machine/site.hpp"
#include "model/figures.hpp"
#include "solver/solver_impl.hpp"

namespace tandem::model {

/// Collective, and some seconds at any number of ranks. All ranks measure at once, and all get the figures
/// of the one with the slowest DGEMM. One rank alone learns nothing of the network.
Figures measure(const Communicator& world, const machine::Site& site, const SolverParts& parts);

}  // namespace tandem::model
