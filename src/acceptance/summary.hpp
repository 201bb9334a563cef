// An assessment as text.
#pragma once

#include <string>

#include "acceptance/assessment.hpp"

namespace tandem::acceptance {

/// "gpu, node"
std::string list_stages(const std::vector<Stage>& stages);

/// "node7, rank 52, GPU 0000:3b:00.0, serial 1654823001234"
std::string identify(const Culprit& culprit);

/// The table of criteria, the culprits and the verdict, as lines of a log.
std::string summary(const Assessment& assessment);

}  // namespace tandem::acceptance
