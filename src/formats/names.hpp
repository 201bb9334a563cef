// What HPL calls the values of the solver's enumerations. The log and the results file both use these
// names, so they cannot change.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <string_view>

#include "tandem/problem.hpp"

namespace tandem {

// Each enumeration is in the order of its codes in HPL.dat.
inline constexpr std::array<std::string_view, 2> kMappingNames{"Row-major", "Column-major"};
inline constexpr std::array<std::string_view, 3> kOrderNames{"Left", "Crout", "Right"};
inline constexpr std::array<std::string_view, 7> kBroadcastNames{"1ring", "1ringM", "2ring", "2ringM",
                                                                 "Blong", "BlongM", "Native"};
inline constexpr std::array<std::string_view, 3> kSwapNames{"Binary-exchange", "Spread-roll (long)", "Mix"};

inline std::string_view name_of(Mapping mapping) { return kMappingNames.at(static_cast<int>(mapping)); }
inline std::string_view name_of(Order order) { return kOrderNames.at(static_cast<int>(order)); }
inline std::string_view name_of(Broadcast route) { return kBroadcastNames.at(static_cast<int>(route)); }
inline std::string_view name_of(Swap route) { return kSwapNames.at(static_cast<int>(route)); }

/// The T/V column, such as "WR11C2R4".
inline std::string variant_code(const Problem& problem) {
  const Algorithm& algorithm = problem.algorithm;
  return fmt::format("W{}{}{}{}{}{}{}", name_of(problem.grid.mapping).front(), algorithm.lookahead,
                     static_cast<int>(algorithm.broadcast), name_of(algorithm.rfact).front(), algorithm.ndiv,
                     name_of(algorithm.pfact).front(), algorithm.nbmin);
}

}  // namespace tandem
