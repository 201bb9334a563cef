// The text log. Scripts parse netlib's, so the echo, result block and summary have its exact bytes, and
// all else goes through added_line().
#pragma once

#include <string>
#include <string_view>

#include "formats/sweep.hpp"
#include "formats/test_record.hpp"

namespace tandem {

/// `text` as one line that no script takes for a result. A backslash breaks each word that scripts search
/// for, which leaves a path as the shell would read it. Control characters and stray bytes are escaped.
std::string added_line(std::string_view text);

std::string banner(std::string_view version);
std::string parameter_echo(const Sweep& sweep);

/// The rules and column titles that must come directly above a result row.
std::string result_header();

/// The result row, its mark if it is emulated, and the times; then the residual if it was checked. For a test
/// that was not skipped.
std::string result_block(const Problem& problem, const Result& result, Verdict verdict);

std::string summary(const Tally& tally, bool checked);

}  // namespace tandem
