// Reads and writes HPL.dat. docs/input.md has the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/sweep.hpp"

namespace tandem {

inline constexpr Index kMaxInputBytes = Index{1} << 20;
inline constexpr std::size_t kNetlibValuesPerList = 20;

enum class Destination { StandardOutput, StandardError, File };

struct HplDat {
  Destination destination = Destination::StandardOutput;
  std::string output_file;  ///< for Destination::File
  Sweep sweep;
  std::vector<std::string> notices;  ///< what was read otherwise than it was written, with file and line
};

/// The bytes of the file at `path`. Throws InputError if it is unreadable or above kMaxInputBytes.
std::string load_input(const std::string& path);

/// Throws InputError, naming `file_name` and the line, unless `text` describes a sweep that can be run.
HplDat parse_hpl_dat(std::string_view text, const std::string& file_name);

/// The 31 lines of a file that netlib's reader takes too, for lists that are no longer than it allows. The
/// titles must start with a letter. Throws InputError if the output file's name is too long for that reader.
std::string format_hpl_dat(const HplDat& input, std::string_view title, std::string_view subtitle);

}  // namespace tandem
