// Reads results files, a record at a time. docs/output.md defines the records.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "formats/test_record.hpp"

namespace tandem {

inline constexpr Index kMaxRecordBytes = Index{256} << 20;  ///< a run on 10,000 GPUs takes 6 MiB
inline constexpr Index kMaxRecordDepth = 32;

struct Record {      // NOLINT(bugprone-exception-escape): the library's null throws nothing
  std::string kind;  ///< "run", "test", or any other
  Index line = 0;    ///< as an editor counts it
  nlohmann::json fields;
  int moduli = 0;  ///< of the run that it is part of; 0 for native FP64
};

struct ResultsEnd {
  std::optional<Index> torn_line;  ///< a last line that was cut short, and so was not passed on
  Index whole_bytes = 0;           ///< up to that line, or else the file's size
  bool lacks_newline = false;      ///< after those bytes
};

/// Thrown by a visitor with what is wrong. The reader adds the file and the line.
struct BadRecord : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Gives `visit` every record in turn, whatever its kind; the first is a `run`. An empty file has none. All
/// tests of a run have its moduli.
/// Throws InputError, naming the file and the line, for what is not a results file of a known version or
/// is beyond the limits above, and if `visit` throws BadRecord or finds a key missing or of the wrong type.
ResultsEnd read_results(const std::string& path, const std::function<void(const Record&)>& visit);

/// A measured number, which may be written as "NaN", "Infinity" or "-Infinity". Throws BadRecord.
double real_of(const nlohmann::json& value);
/// The same for a key of `object` that may be missing or null.
std::optional<double> real_at(const nlohmann::json& object, const char* key);

/// Of a `test` record. Throws BadRecord.
Verdict verdict_of(const Record& test);

}  // namespace tandem
