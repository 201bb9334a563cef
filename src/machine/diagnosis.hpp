// The doctor's rules: pure functions of what was recorded. docs/doctor.md lists their thresholds.
#pragma once

#include <string>
#include <vector>

#include "machine/checkup.hpp"

namespace tandem::machine {

/// What a GPU showed for most of a series of readings, and a slowdown that it showed for a good part.
GpuReading typical_reading(const std::vector<GpuReading>& readings);

/// `notices` are the placement's, and become the first findings.
Diagnosis diagnose(const std::vector<RankCheckup>& ranks, const std::vector<std::string>& notices);

}  // namespace tandem::machine
