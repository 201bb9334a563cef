// For subcommands that add keys to the records of results_file.hpp, or write kinds of their own.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/results_file.hpp"

namespace tandem {

using Json = nlohmann::ordered_json;

/// A whole line: the format's keys, then the object `fields`. The version follows from the `moduli` that it
/// tells of.
std::string record_line(std::string_view kind, const Json& fields, int moduli = 0);

// The fields of each record, to be added to and given to record_line.

/// `mode` is the subcommand, or "run" for none.
Json run_fields(std::string_view mode, const Provenance& provenance, const std::optional<Sweep>& sweep);
Json test_fields(const TestRecord& test);
Json end_fields(const Tally& tally, std::chrono::system_clock::time_point end);

Json parameter_fields(const Problem& problem);
Json health_fields(const GpuHealth& health);

/// A measured number, which may be NaN or infinite.
Json real_json(double value);
std::string timestamp(std::chrono::system_clock::time_point time);

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace tandem
