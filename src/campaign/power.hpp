// Adds up the ranks' telemetry, and puts it in words.
#pragma once

#include <string>
#include <vector>

#include "formats/provenance.hpp"
#include "formats/test_record.hpp"

namespace tandem {

/// `metered` is for the first ranks of `inventory`.
Power total_power(const std::vector<RankTelemetry>& metered, const std::vector<RankInfo>& inventory);

/// Remarks for the log, without newlines: power and efficiency, the GPUs' state, and those in trouble.
std::vector<std::string> describe_telemetry(const TestRecord& test, const std::vector<RankInfo>& inventory);

}  // namespace tandem
