#pragma once

#include "lu/panel.hpp"

namespace tandem {

/// Queue::factor_leaf for a panel whose rows are spread over the process column. The host factors the
/// leaf's few columns, with one exchange for each; one more brings the rest of the pivot rows. No GPU
/// kernel waits for another rank, and any MPI will do.
void factor_shared_leaf(const Context& context, const Panel& panel, Range leaf);

}  // namespace tandem
