// Where a rank's columns are divided between its GPU and its cores: the balancer's wish, within the layout.
#pragma once

#include "lu/balancer.hpp"
#include "lu/layout.hpp"

namespace tandem {

// An update has `rows` local rows, and eliminates `depth` columns.

double flops_per_column(Index rows, Index depth);

/// What the GPU does in a step besides updating `cols`, counted in such columns.
double other_columns(const Layout& layout, Range cols, Index rows, Index depth);

/// The first of `cols` that the cores take; cols.end if they get none.
Index cpu_border(const Layout& layout, const Balancer& balancer, Range cols, Index rows, Index depth);

/// The first local column that starts on the host.
Index first_resident_end(const Layout& layout, const Balancer& balancer);

}  // namespace tandem
