#pragma once

#include <exception>
#include <string>

namespace tandem {

/// The message of an exception from the JSON library, without the "[name.number] " that it starts with.
inline std::string cause_of(const std::exception& json_failure) {
  const std::string message = json_failure.what();
  return message.substr(message.find(' ') + 1);
}

}  // namespace tandem
