// Numbers as a report shows them. One that is not known gives an empty text.
#pragma once

#include <concepts>
#include <optional>
#include <string>

#include "tandem/index.hpp"

namespace tandem::report {

/// "12,345.7". NaN and infinity are shown by name.
std::string grouped(std::optional<double> value, int decimals = 0);
std::string grouped(std::integral auto count) { return grouped(static_cast<double>(count), 0); }

std::string show_number(std::optional<double> value);     ///< four digits or more: "0.01234", "51,234"
std::string show_rate(std::optional<double> gflops);      ///< "51.23 TFLOP/s"
std::string show_watts(double watts);                     ///< "690 W", "6,799 kW"
std::string show_change(std::optional<double> ratio);     ///< "-5.2%" for 0.948
std::string show_residual(std::optional<double> value);   ///< "1.42e-03"
std::string counted(Index count, std::string_view noun);  ///< "10,000 GPUs"

/// What an axis or a column counts rates in.
struct RateUnit {
  explicit RateUnit(double typical_gflops);

  double gflops = 1;
  std::string name;
};

}  // namespace tandem::report
