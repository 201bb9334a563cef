// Puts the system [A b] in a rank's matrix, and checks a solution against it.
#pragma once

#include "grid/communicator.hpp"
#include "lu/context.hpp"
#include "tandem/solver.hpp"

namespace tandem {

/// HPL's system, or the request's own. Waits for it.
void load_system(const Context& context, const Request& request);

/// Loads the system again, and measures `x`, which is whole. Collective over `row` and `column`. Returns
/// norms whose largest values over the grid are the true ones, with infinity for NaN.
Check measure_norms(const Context& context, const Request& request, std::span<const double> x,
                    const Communicator& row, const Communicator& column);

/// HPL's scaled residual, from the other fields.
double scaled_residual(const Check& norms, Index n);

}  // namespace tandem
