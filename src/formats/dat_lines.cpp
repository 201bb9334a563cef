#include "formats/dat_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/quantities.hpp"

namespace tandem {
namespace {

using Words = std::vector<std::string>;

constexpr Index kUsualDeviceLine = 4;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size()) {
    result.append(text, done, at - done).append(to);
  }
  text = result.append(text, done);
}

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

bool starts_with_integer(const DatLine& line) {
  return parse_integer(leading_values(line, 1).front()).has_value();
}

bool could_be_device(const DatLine& line) {
  return starts_with_integer(line) || line.words.front() == "file";
}

bool has_device_label(const DatLine& line) {
  return line.words.size() > 2 && line.words[1] == "device" && line.words[2].starts_with("out");
}

// A number, or a template's placeholder for one. Any other word starts the line's label.
bool is_meant_as_value(std::string_view word) {
  const std::size_t sign = word.size() > 1 && (word[0] == '-' || word[0] == '+' || word[0] == '.') ? 1 : 0;
  return std::string_view("0123456789,{$<%@").contains(word[sign]);
}

// The "000" of "100 000" or "100,000", which must not be read as a value or dropped as a spare one.
bool is_thousands_group(const std::string& word) {
  return word.size() == 3 && word.front() == '0' && parse_integer(word).has_value();
}

}  // namespace

std::vector<DatLine> significant_lines(std::string_view text) {
  // What editors, Windows and web pages put into a file unseen.
  constexpr std::array<std::array<std::string_view, 2>, 6> kInvisible{
      {{"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {"\u200B", ""}, {"\u00A0", " "}, {"\u3000", " "}}};
  std::string plain(text);
  for (const auto& [from, to] : kInvisible) replace_all(plain, from, to);

  std::vector<DatLine> lines;
  Index number = 1;
  for (std::size_t at = 0; at < plain.size(); ++number) {
    const std::size_t end = std::min(plain.find('\n', at), plain.size());
    Words words = split(std::string_view(plain).substr(at, end - at), " \t\f\v");
    if (!words.empty() && !words.front().starts_with('#')) lines.push_back({number, std::move(words)});
    at = end + 1;
  }
  return lines;
}

Index find_device_line(const std::vector<DatLine>& lines) {
  const auto labelled = std::ranges::find_if(lines, has_device_label);
  if (labelled != lines.end()) return labelled - lines.begin();

  // The device is the first number after the file's name. A title may start with a number too, so off its
  // usual line the device must also have a number under it.
  for (Index i = 1; i + 1 < std::ssize(lines); ++i) {
    if (!could_be_device(lines[i]) || starts_with_integer(lines[i - 1])) continue;
    if (lines[i].number == kUsualDeviceLine || starts_with_integer(lines[i + 1])) return i;
  }
  return std::min(kUsualDeviceLine - 1, std::ssize(lines));
}

std::vector<std::string> leading_values(const DatLine& line, Index count) {
  Words values;
  for (const std::string& word : line.words) {
    if (!values.empty() && !is_meant_as_value(word)) break;
    const std::size_t comment = word.find('#');
    values.push_back(word.substr(0, comment));
    if (comment != std::string::npos) break;
  }

  const std::string typed = fmt::format("{}", fmt::join(values, " "));
  const auto counted = values.begin() + std::min(count, std::ssize(values));
  if (std::any_of(values.begin(), counted, [](const auto& word) { return word.contains(','); })) {
    // Only the count tells a list from digits in groups.
    values = split(typed, ", ");
    if (std::ssize(values) != count) return {typed};
  }
  const auto used = values.begin() + std::min(count + 1, std::ssize(values));
  if (std::any_of(values.begin() + 1, used, is_thousands_group)) return {typed};
  values.resize(std::min(count, std::ssize(values)));
  return values;
}

}  // namespace tandem
