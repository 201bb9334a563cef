// Lists of hosts, as Slurm writes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/index.hpp"

namespace tandem::acceptance {

inline constexpr Index kMaxHosts = 1'000'000;

/// "login,n[08-10,15]" gives login, n08, n09, n10 and n15. Throws InputError for a malformed list, or one of
/// more than kMaxHosts.
std::vector<std::string> expand_hosts(std::string_view list);

}  // namespace tandem::acceptance
