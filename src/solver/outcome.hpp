// From what a rank has after its solve to the Result that all ranks share.
#pragma once

#include "lu/context.hpp"
#include "lu/updater.hpp"
#include "solver/grid_links.hpp"

namespace tandem {

/// Fills in x, the pivots and the status from the engine's memory. Collective over the process row.
void read_solution(const Context& context, const GridLinks& links, ConstView local_x, Result& result);

/// Collective. Makes status, times and norms the worst of all ranks', and derives the rate and residual.
void agree_on_result(const Communicator& world, Index n, Result& result);

/// Collective. Leaves out the faults that are only consequences of another.
std::vector<Fault> agree_on_faults(const Communicator& world, const std::optional<Fault>& mine);

/// Collective. Sums up who did the updates.
void agree_on_shares(const Communicator& world, Index n, UpdateTally tally, bool streamed, Result& result);

}  // namespace tandem
