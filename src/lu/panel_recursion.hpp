#pragma once

#include <functional>

#include "emulation/multiplier.hpp"

namespace tandem {

/// Adds to the queue the LU of the first `width` columns of `panel`: NDIV blocks at each level, updated in
/// the order RFACT, down to leaves of at most `leaf_width`. `factor_leaf` must swap whole rows.
void factor_recursively(const Multiplier& multiplier, View panel, Index width, const Algorithm& algorithm,
                        Index leaf_width, const std::function<void(Range)>& factor_leaf);

}  // namespace tandem
