// The words that tell an emulated result from a native one, in the log, the report and messages.
#pragma once

#include <fmt/core.h>

#include <string>

#include "formats/quantities.hpp"

namespace tandem {

inline constexpr const char* kNotForTop500 = "not valid for TOP500, which requires FP64 operations";

/// "FP64 emulated with 14 moduli", or "native FP64" for 0.
inline std::string show_arithmetic(int moduli) {
  return moduli == 0 ? "native FP64" : fmt::format("FP64 emulated with {} moduli", moduli);
}

/// "FP64 emulated with 14 moduli in 93.5% of the flops"
inline std::string show_emulation(int moduli, double emulated_share) {
  return fmt::format("{} in {} of the flops", show_arithmetic(moduli), show_percent(emulated_share));
}

}  // namespace tandem
