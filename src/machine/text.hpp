// The small formats of /proc, /sys, the environment and the affinity options.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/problem.hpp"

namespace tandem::machine {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

/// Empty if the variable is not set.
std::string value_of(const Environment& environment, std::string_view name);

/// Empty if the file cannot be read: which files exist depends on the kernel and the container.
std::string read_file(const std::filesystem::path& file);

/// Keeps empty pieces, so there is always at least one.
std::vector<std::string> split(std::string_view text, char separator);

/// The first word after `key` on the first line that has it as a word; empty if there is none.
std::string word_after(const std::string& text, std::string_view key);

/// Nothing unless all of `text`, white space aside, is one decimal integer.
std::optional<Index> parse_integer(std::string_view text);

/// "8,0-2" gives 0, 1, 2, 8. Nothing for text that is empty or no such list.
std::optional<std::vector<int>> parse_list(std::string_view text);

/// The reverse of parse_list. Four or more numbers at even steps are written as "0,8,...,32".
std::string format_list(std::vector<int> numbers);

/// Sorted, and each number once.
std::vector<int> sorted_set(std::vector<int> numbers);

/// "1 rank", "2 ranks".
std::string counted(Index count, std::string_view noun);

}  // namespace tandem::machine
