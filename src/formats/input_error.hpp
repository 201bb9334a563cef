#pragma once

#include <stdexcept>

namespace tandem {

/// Something that the user gave cannot be used. The message says what and where, and is shown as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tandem
