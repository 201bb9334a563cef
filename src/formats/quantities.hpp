// Numbers, sizes and durations as people type and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tandem/problem.hpp"

namespace tandem {

/// Decimal digits with an optional sign, and nothing else.
std::optional<Index> parse_integer(std::string_view text);

/// A finite number, such as 16, 0.1 or 1e-3, and nothing else.
std::optional<double> parse_real(std::string_view text);

/// A positive number of bytes with an optional unit K, M, G or T: 16G, 1.5GiB, 512MB. All are powers of 1024.
std::optional<Index> parse_bytes(std::string_view text);

std::string show_bytes(Index bytes);                         ///< "1.50 GiB"
std::string show_duration(double seconds);                   ///< "40 ms", "2 min 05 s"
std::string show_percent(std::optional<double> fraction);    ///< "5%", "12.34%"; empty if not known
std::string show_count(Index count, std::string_view noun);  ///< "1 rank", "2 ranks"

}  // namespace tandem
