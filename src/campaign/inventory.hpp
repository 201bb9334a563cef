#pragma once

#include <vector>

#include "formats/provenance.hpp"
#include "grid/communicator.hpp"
#include "machine/site.hpp"
#include "tandem/solver.hpp"

namespace tandem {

/// Collective. Every rank's hardware and free host memory, in rank order, on every rank. Opens no GPU.
std::vector<RankInfo> take_inventory(const Communicator& world, const machine::Site& site);

/// The same with the GPUs' free memory. With `measure`, also the DGEMM rates when all ranks work at once.
std::vector<RankInfo> take_inventory(const Communicator& world, const machine::Site& site, Solver& solver,
                                     bool measure);

}  // namespace tandem
