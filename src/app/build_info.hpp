#pragma once

#include <string_view>

// Defined in a file that the build writes, so that a new commit recompiles only that.
namespace tandem::build_info {

std::string_view version();
std::string_view commit();  ///< ends in "-dirty" if tracked files had changed; "unknown" outside git
std::string_view compiler();

}  // namespace tandem::build_info
