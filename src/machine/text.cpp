#include "machine/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

namespace tandem::machine {
namespace {

// Far above Linux's own limit of 8192 CPUs, yet a mistyped range cannot fill the memory.
constexpr Index kLargestListed = 65535;

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const auto equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

std::string word_after(const std::string& text, std::string_view key) {
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word == key) return words >> word ? word : std::string();
  }
  return {};
}

std::optional<Index> parse_integer(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return std::nullopt;
  const char* const end = text.data() + text.find_last_not_of(kSpace) + 1;
  Index value = 0;
  const auto [stop, error] = std::from_chars(text.data() + first, end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<std::vector<int>> parse_list(std::string_view text) {
  std::vector<int> numbers;
  for (const auto& range : split(text, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last > kLargestListed) return std::nullopt;
    for (Index number = *first; number <= *last; ++number) numbers.push_back(static_cast<int>(number));
  }
  return sorted_set(std::move(numbers));
}

std::string format_list(std::vector<int> numbers) {
  numbers = sorted_set(std::move(numbers));
  std::vector<std::string> runs;
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t last = first;
    const int step = first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 0;
    while (last + 1 < numbers.size() && numbers[last + 1] - numbers[last] == step) ++last;
    if (step == 1) {
      runs.push_back(fmt::format("{}-{}", numbers[first], numbers[last]));
    } else if (last - first >= 3) {
      runs.push_back(fmt::format("{},{},...,{}", numbers[first], numbers[first + 1], numbers[last]));
    } else {
      last = first;
      runs.push_back(std::to_string(numbers[first]));
    }
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

std::vector<int> sorted_set(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tandem::machine
