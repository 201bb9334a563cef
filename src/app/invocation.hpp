#pragma once

#include <string>
#include <vector>

#include "formats/provenance.hpp"

namespace tandem {

/// The part of the provenance that this process knows by itself: time, build, command and environment.
Provenance describe_invocation(const std::vector<std::string>& arguments);

}  // namespace tandem
