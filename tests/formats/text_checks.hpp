#pragma once

#include <string>

#include "formats/input_error.hpp"

namespace tandem::test {

/// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
std::string input_error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace tandem::test
