// The distributed LU, written once for every engine and grid.
#pragma once

#include "lu/updater.hpp"
#include "tandem/solver.hpp"

namespace tandem {

/// Reduces [A b] to [U y] in place, and fills Buffers::record. Collective over the grid. Uses the
/// request's callbacks.
UpdateTally factor(const Context& context, const Balancer& balancer, const Request& request);

}  // namespace tandem
