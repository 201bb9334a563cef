#include "formats/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace tandem {
namespace {

constexpr std::string_view kUnitPrefixes = "KMGTPE";

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<Index> parse_integer(std::string_view text) { return parse_whole<Index>(text); }

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<Index> parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_real(text.substr(0, digits));
  if (!number) return std::nullopt;

  std::string unit(text.substr(digits));
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  double bytes = *number;
  if (!unit.empty() && unit != "B") {
    const std::size_t power = kUnitPrefixes.find(unit.front());
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "IB"))
      return std::nullopt;
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
  }
  if (bytes < 1 || bytes >= 0x1p63) return std::nullopt;
  return static_cast<Index>(bytes);
}

std::string show_bytes(Index bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double scaled = static_cast<double>(bytes) / 1024;
  std::size_t power = 0;
  for (; scaled >= 1024; ++power) scaled /= 1024;
  return fmt::format("{:.2f} {}iB", scaled, kUnitPrefixes[power]);
}

std::string show_duration(double seconds) {
  if (seconds > 0 && seconds < 0.9995)
    return fmt::format("{} ms", std::max(1LL, std::llround(1000 * seconds)));
  const Index whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string show_percent(std::optional<double> fraction) {
  if (!fraction) return "";
  const double percent = std::round(1e4 * *fraction) / 100;
  return percent == 0 ? "0%" : fmt::format("{:g}%", percent);  // never "-0%"
}

std::string show_count(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tandem
