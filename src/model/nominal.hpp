// Figures for a machine of which only the rates are known. docs/model.md lists what is assumed.
#pragma once

#include "model/figures.hpp"
#include "tandem/solver.hpp"

namespace tandem::model {

/// From one rank's DGEMM rates. It has a GPU if `rates.gpu` is above 0. The network is left unknown.
Figures nominal_figures(const Rates& rates);

}  // namespace tandem::model
