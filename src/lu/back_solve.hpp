#pragma once

#include "lu/context.hpp"

namespace tandem {

/// Solves U x = y after factor(), and waits for it. Collective over the grid. Returns x for this rank's
/// local columns of A, in the engine's memory.
ConstView back_solve(const Context& context);

}  // namespace tandem
