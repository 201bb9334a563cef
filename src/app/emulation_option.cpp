#include "app/emulation_option.hpp"

#include <fmt/core.h>

#include "grid/narrow.hpp"
#include "tandem/problem.hpp"

namespace tandem {
namespace {

constexpr const char* kEmulationOption = "--emulate-fp64";

// Wrong counts such as -1, 12.5 and 12,14 are among them, so that they are not reported as missing files.
bool is_meant_as_number(Text word) {
  return word.find_first_not_of("0123456789+-.,") == std::string::npos &&
         word.find_first_of("0123456789") != std::string::npos;
}

}  // namespace

void add_emulation_option(const Options& options, int& moduli) {
  options.value(kEmulationOption, "[MODULI]",
                fmt::format("Multiply on INT8 tensor cores, with {} to {} moduli ({}); not valid for TOP500",
                            kFewestModuli, kMostModuli, kDefaultModuli),
                [&](Text text) { moduli = narrow(convert::integer(text, kFewestModuli, kMostModuli)); });
}

void refuse_emulation_option(const Options& options, Text reason) {
  options.refuse(kEmulationOption, reason);
}

std::vector<std::string> with_default_moduli(std::vector<std::string> arguments) {
  for (std::size_t at = 1; at < arguments.size() && arguments[at] != "--"; ++at) {
    const bool has_count = at + 1 < arguments.size() && is_meant_as_number(arguments[at + 1]);
    if (arguments[at] == kEmulationOption && !has_count) arguments[at] += fmt::format("={}", kDefaultModuli);
  }
  return arguments;
}

}  // namespace tandem
