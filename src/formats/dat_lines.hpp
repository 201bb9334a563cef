// The lexical half of reading HPL.dat: lines, words and the numbers that lead a line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/problem.hpp"

namespace tandem {

struct DatLine {
  Index number = 0;                ///< as an editor counts it
  std::vector<std::string> words;  ///< never empty
};

/// The lines of `text` that are neither blank nor a comment.
std::vector<DatLine> significant_lines(std::string_view text);

/// Where the titles and the output file's name end: the index of the line that holds the device.
Index find_device_line(const std::vector<DatLine>& lines);

/// The words at the start of `line` that are meant as values, `count` at most and one at least. Those that
/// are malformed come as they were typed, so that the caller's error can quote them.
std::vector<std::string> leading_values(const DatLine& line, Index count);

}  // namespace tandem
