#include "report/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/quantities.hpp"

namespace tandem::report {

std::string grouped(std::optional<double> value, int decimals) {
  if (!value) return "";
  if (std::isnan(*value)) return "NaN";
  if (std::isinf(*value)) return "Infinity";
  if (std::abs(*value) >= 1e15) return fmt::format("{:.3e}", *value);
  std::string digits = fmt::format("{:.{}f}", std::abs(*value), decimals);
  for (std::size_t at = std::min(digits.find('.'), digits.size()); at > 3;) digits.insert(at -= 3, ",");
  return *value < 0 ? "-" + digits : digits;
}

std::string show_number(std::optional<double> value) {
  if (!value || !std::isnormal(*value)) return grouped(value);
  return grouped(value, std::clamp(3 - static_cast<int>(std::floor(std::log10(std::abs(*value)))), 0, 6));
}

std::string show_rate(std::optional<double> gflops) {
  if (!gflops) return "";
  const RateUnit unit(*gflops);
  return fmt::format("{} {}", show_number(*gflops / unit.gflops), unit.name);
}

std::string show_watts(double watts) {
  return watts < 10'000 ? grouped(watts) + " W" : show_number(watts / 1000) + " kW";
}

std::string show_change(std::optional<double> ratio) {
  if (!ratio || !std::isfinite(*ratio)) return "";
  const double change = std::round(1000 * (*ratio - 1)) / 1000;
  return (change > 0 ? "+" : "") + show_percent(change);
}

std::string show_residual(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{:.2e}", *value) : grouped(value);
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

RateUnit::RateUnit(double typical_gflops) {
  std::string_view prefixes = "GTPE";
  for (; prefixes.size() > 1 && typical_gflops >= 1000 * gflops; gflops *= 1000) prefixes.remove_prefix(1);
  name = fmt::format("{}FLOP/s", prefixes.front());
}

}  // namespace tandem::report
