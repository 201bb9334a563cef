#include "formats/results_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <utility>

#include "formats/emulation_mark.hpp"
#include "formats/input_error.hpp"
#include "formats/json_cause.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"

namespace tandem {
namespace {

using nlohmann::json;

constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr const char* kNotResults = "this is not a results file of xhpl, such as --json writes";

// With its newline, if it has one. std::getline would take a line of any length.
std::string next_line(std::istream& file) {
  std::string line;
  std::array<char, 4096> piece{};
  do {
    file.clear();
    file.getline(piece.data(), piece.size());
    if (file.bad()) throw BadRecord(fmt::format("cannot read it: {}", std::strerror(errno)));
    line.append(piece.data(), file.gcount());
    if (std::ssize(line) > kMaxRecordBytes)
      throw BadRecord(fmt::format("the line is longer than {}", show_bytes(kMaxRecordBytes)));
  } while (file.fail() && !file.eof());
  if (!file.eof()) line.back() = '\n';
  return line;
}

// The library copies, compares and prints by recursion.
void limit_depth(std::string_view line) {
  Index depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kMaxRecordDepth)
      throw BadRecord(fmt::format("the record is nested more than {} deep", kMaxRecordDepth));
  }
}

// For a line that is not valid JSON. A kill leaves the start of one record, and a crash may leave zeros in
// the place of the rest. Nothing else may pass for that, since --resume removes it.
void require_torn(std::string_view line, bool is_first) {
  const std::string opening = fmt::format(R"({{"format":"{}")", kResultsFormat);
  const std::string_view written = line.substr(0, line.find_last_not_of('\0') + 1);
  const bool opens_record = written.starts_with(opening) || opening.starts_with(written);
  if (is_first && !opens_record) throw BadRecord(kNotResults);
  if (opens_record && written.find(opening, 1) != std::string_view::npos)
    throw BadRecord("the line has parts of several records; each must end with a line feed");
  if (!opens_record || line.ends_with('\n')) throw BadRecord("the line is not one whole JSON record");
}

std::string kind_of(const json& fields) {
  if (!fields.is_object() || fields.value("format", json()) != kResultsFormat) throw BadRecord(kNotResults);
  const auto version = fields.at("format_version").get<Index>();
  if (version < kResultsVersion || version > kEmulatedResultsVersion) {
    throw BadRecord(fmt::format("the format's version is {}, and this xhpl reads up to {}; use a newer one",
                                version, kEmulatedResultsVersion));
  }
  return fields.at("record").get<std::string>();
}

// The first release wrote no such key, and its results are all native.
int moduli_in(const json& object) {
  const auto moduli = object.find("moduli");
  if (moduli == object.end()) return 0;
  if (!moduli->is_number_unsigned() || *moduli > std::numeric_limits<int>::max())
    throw BadRecord(fmt::format("found {:.40} in the place of a count of moduli", moduli->dump()));
  return moduli->get<int>();
}

// `record.moduli` comes in as that of the record before.
void follow_moduli(Record& record) {
  if (record.kind != "run" && record.kind != "resumed" && record.kind != "test") return;
  const int own =
      record.kind == "test" ? moduli_in(record.fields) : moduli_in(record.fields.value("sweep", json()));
  if (own == 0 && record.fields.at("format_version") == kEmulatedResultsVersion)
    throw BadRecord("this record's version says that FP64 was emulated, but it has no moduli");
  if (record.kind == "run") record.moduli = own;
  if (own != record.moduli) {
    throw BadRecord(fmt::format("this record has {}, but its run has {}", show_arithmetic(own),
                                show_arithmetic(record.moduli)));
  }
}

}  // namespace

ResultsEnd read_results(const std::string& path, const std::function<void(const Record&)>& visit) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  ResultsEnd end;
  Record record;
  const auto fault = [&](std::string_view cause) {
    return InputError(fmt::format("{}, line {}: {}", path, record.line, cause));
  };
  try {
    for (bool is_first = true; !file.eof();) {
      ++record.line;
      const std::string line = next_line(file);
      if (line.empty()) break;
      if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))
        throw BadRecord("the file is in UTF-16; save it as UTF-8");
      const std::string_view text =
          std::string_view(line).substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
      if (text.find_first_not_of(" \t\r\n") != std::string_view::npos) {
        limit_depth(text);
        // The library would stop at a zero byte, and take what came before it.
        record.fields = json::parse(text.contains('\0') ? "" : text, nullptr, false);
        if (record.fields.is_discarded()) {
          require_torn(text, is_first);
          end.torn_line = record.line;
          break;
        }
        record.kind = kind_of(record.fields);
        if (std::exchange(is_first, false) && record.kind != "run")
          throw BadRecord("the file does not start with a run record");
        follow_moduli(record);
        visit(record);
      }
      end.whole_bytes += std::ssize(line);
      end.lacks_newline = !line.ends_with('\n');
    }
  } catch (const BadRecord& bad) {
    throw fault(bad.what());
  } catch (const json::exception& bad) {
    throw fault("the record is damaged: " + cause_of(bad));
  }
  return end;
}

double real_of(const json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "NaN") return std::nan("");
  if (value == "Infinity") return HUGE_VAL;
  if (value == "-Infinity") return -HUGE_VAL;
  throw BadRecord(fmt::format("found {:.40} in the place of a number", value.dump()));
}

std::optional<double> real_at(const json& object, const char* key) {
  const auto value = object.find(key);
  return value == object.end() || value->is_null() ? std::nullopt : std::optional(real_of(*value));
}

Verdict verdict_of(const Record& test) {
  const auto name = test.fields.at("verdict").get<std::string>();
  const auto* const found = std::ranges::find(kVerdictNames, name);
  if (found == kVerdictNames.end()) throw BadRecord(fmt::format("{:.40?} is not a verdict", name));
  return static_cast<Verdict>(found - kVerdictNames.begin());
}

}  // namespace tandem
