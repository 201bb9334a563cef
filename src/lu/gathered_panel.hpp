// With P > 1, a short panel is factored on one rank of its process column. That takes two transfers, where
// the shared leaf takes an exchange for every column, which a short update cannot hide.
#pragma once

#include <functional>

#include "lu/panel.hpp"

namespace tandem {

/// The same on every rank.
bool is_gathered(const Context& context, const Panel& panel);

/// Calls `factor` with the whole panel on one rank, and gives each its rows and the top block back.
void factor_gathered(const Context& context, const Panel& panel, const std::function<void(View)>& factor);

}  // namespace tandem
