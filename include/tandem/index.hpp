#pragma once

#include <cstdint>

namespace tandem {

/// Every size, offset and row or column number.
using Index = std::int64_t;

}  // namespace tandem
