// What `xhpl doctor` prints.
#pragma once

#include <string>
#include <vector>

#include "machine/checkup.hpp"

namespace tandem {

/// The table, the estimate and the findings. Its length does not grow with the number of ranks.
std::string doctor_report(const std::vector<machine::RankCheckup>& ranks,
                          const machine::Diagnosis& diagnosis);

}  // namespace tandem
