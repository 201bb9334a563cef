#pragma once

#include <vector>

#include "campaign/memory_budget.hpp"
#include "formats/provenance.hpp"
#include "formats/sweep.hpp"

namespace tandem {

/// The N at which a sweep like `sweep` takes some 12 seconds on `ranks`, whose rates must have been
/// measured. It is smaller if the matrix would otherwise crowd the host's memory or leave the GPUs'.
Index quick_order(const Sweep& sweep, const std::vector<RankInfo>& ranks, const MemoryBudget& budget);

}  // namespace tandem
