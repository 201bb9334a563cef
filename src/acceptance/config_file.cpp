#include "acceptance/config_file.hpp"

#include <fmt/core.h>

#include <map>

#include "formats/dat_lines.hpp"
#include "formats/input_error.hpp"

namespace tandem::acceptance {
namespace {

// Without its comment, and with only those blanks that stand between two words: "4 8" must not become 48.
std::string tighten(const DatLine& line) {
  constexpr std::string_view kSigns = "=,%#";
  std::string text;
  for (const std::string& word : line.words) {
    if (!text.empty() && !kSigns.contains(text.back()) && !kSigns.contains(word.front())) text += ' ';
    text += word;
  }
  return text.substr(0, text.find('#'));
}

}  // namespace

std::vector<ConfigEntry> read_config(const InputFile& file) {
  if (file.text.contains('\0')) {
    throw InputError(
        fmt::format("{}: found a NUL byte, as in UTF-16 or binary files; save it as UTF-8 text", file.path));
  }
  std::vector<ConfigEntry> entries;
  std::map<std::string, Index> lines_of_keys;
  for (const DatLine& line : significant_lines(file.text)) {
    const std::string place = fmt::format("{}, line {}", file.path, line.number);
    const std::string text = tighten(line);
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("{}: found '{:.60}'; expected key = value", place, text));
    const ConfigEntry& entry =
        entries.emplace_back(ConfigEntry{place, text.substr(0, equals), text.substr(equals + 1)});
    if (const auto [first, is_new] = lines_of_keys.try_emplace(entry.key, line.number); !is_new)
      throw InputError(fmt::format("{}: {:.60} is already set in line {}", place, entry.key, first->second));
  }
  if (entries.empty()) throw InputError(fmt::format("{} sets nothing", file.path));
  return entries;
}

}  // namespace tandem::acceptance
