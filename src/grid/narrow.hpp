#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "tandem/index.hpp"

namespace tandem {

/// The one place where a 64-bit index becomes the `int` of MPI, BLAS or CUDA.
inline int narrow(Index value) {
  if (!std::in_range<int>(value)) {
    throw std::overflow_error(std::to_string(value) + " is too large for a library that counts in 32 bits");
  }
  return static_cast<int>(value);
}

}  // namespace tandem
