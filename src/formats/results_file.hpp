// The records of the results file, each a line of JSON. docs/output.md defines them.
//
// Stored files must open in every later release. Keys and kinds of record may be added; renaming or
// removing one, or changing its meaning, needs a new version.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "formats/provenance.hpp"
#include "formats/sweep.hpp"
#include "formats/test_record.hpp"

namespace tandem {

inline constexpr const char* kResultsFormat = "tandem-hpl-results";
inline constexpr int kResultsVersion = 1;
/// Of the records that tell of emulation. Readers of version 1 ignore `moduli`, and would show them as
/// native.
inline constexpr int kEmulatedResultsVersion = 2;
inline constexpr std::array<std::string_view, 4> kVerdictNames{"passed", "unchecked", "failed", "skipped"};

std::string run_record(const Provenance& provenance, const Sweep& sweep);
/// Another job goes on with the run above.
std::string resumed_record(const Provenance& provenance, const Sweep& sweep);
std::string test_record(const TestRecord& test);

/// A signal ended the run after `finished` tests and `fraction` of the next one's flops.
std::string interrupted_record(std::string_view signal, Index finished, double fraction,
                               std::chrono::system_clock::time_point end);

/// A run without this record was cut short.
std::string end_record(const Tally& tally, std::chrono::system_clock::time_point end);

}  // namespace tandem
