#pragma once

#include <cstdint>

namespace tandem {

/// Every size, offset and row or column number.
using Index = std::int64_t;

/// The largest n and nb that the solver takes.
inline constexpr Index kMaxOrder = 1'000'000'000;

}  // namespace tandem
