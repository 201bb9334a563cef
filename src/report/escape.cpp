#include "report/escape.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

namespace tandem::report {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";

std::string valid_utf8(std::string_view text) {
  using nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

// Quotes do not stop a spreadsheet from evaluating =A1, or from reading the serial 0324 as 324, the PCI id
// 0000:17:00.0 as a time and the host mar01 as a date. An apostrophe does.
bool stays_text(std::string_view text) {
  constexpr std::string_view kMonths =
      " january february march april may june july august september october november december";
  std::string word;
  for (const unsigned char byte : text) {
    if (std::isalpha(byte) == 0) break;
    word += static_cast<char>(std::tolower(byte));
  }
  if (word.empty()) return text.starts_with('/') || text.starts_with("./") || text.starts_with("../");
  if (word.size() == text.size()) return word != "true" && word != "false";
  return word.size() < 3 || !kMonths.contains(' ' + word);
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string result;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const auto byte = static_cast<unsigned char>(valid[at]);
    const auto next = static_cast<unsigned char>(valid[at + 1]);
    if (byte == '\r' && next == '\n') continue;
    if (byte == 0xc2 && next < 0xa0) {  // U+0080 to U+009F, which some terminals obey
      result += kReplacement;
      ++at;
    } else if ((byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7f) {
      result += kReplacement;
    } else {
      result += valid[at];
    }
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return fmt::format("{}…", text.substr(0, bytes));
}

std::string html_text(std::string_view text) {
  std::string result;
  for (const char byte : printable(text)) {
    if (!std::string_view("&<>\"'").contains(byte)) {
      result += byte;
    } else {
      result += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return result;
}

std::string csv_text(std::string_view text) {
  if (text.empty()) return "";
  std::string result = stays_text(text) ? "\"" : "\"'";
  char before = 0;
  for (const char byte : printable(text)) {
    // Where the list separator is a semicolon or a tab, a spreadsheet may start a new cell there.
    const bool may_start_cell = before == ';' || before == '\t' || before == '\n';
    if (may_start_cell && std::string_view("=+-@\"").contains(byte)) result += '\'';
    result.append(byte == '"' ? 2 : 1, byte);
    before = byte;
  }
  return result + '"';
}

}  // namespace tandem::report
