// Measures MPI between pairs of ranks.
#pragma once

#include <vector>

#include "machine/checkup.hpp"

namespace tandem::machine {

struct RankPair {
  int first = 0;
  int second = 0;
  Index turn = 0;      ///< pairs with the same turn have no node in common
  bool spare = false;  ///< for the odd rank out: `second` is also in another pair
};

/// Pairs every rank with one half the job away, and so on another node where it can. nodes[rank] is its node.
std::vector<RankPair> pair_ranks(const std::vector<int>& nodes);

/// Collective. Fills in the MPI part of `checkup`.
void measure_mpi(const Communicator& world, const Site& site, RankCheckup& checkup);

}  // namespace tandem::machine
