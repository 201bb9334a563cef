// The best settings of a sweep. It keeps a few, so its memory does not grow with the sweep.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/spread.hpp"
#include "formats/sweep.hpp"
#include "formats/test_record.hpp"

namespace tandem {

/// As much of a test as a ranking needs.
struct Score {
  Verdict verdict = Verdict::Skipped;
  double gflops = 0;
  std::optional<double> gflops_per_watt;
};

/// A setting is ranked by its median, and only if none of its tests failed or was skipped.
class Ranking {
 public:
  explicit Ranking(Sweep sweep) : sweep_(std::move(sweep)) {}

  /// Takes the sweep's tests in order. After the last repeat of a setting, returns a line for the log.
  std::string add(const Score& score);

  /// Lines for the log; none unless there are two settings to compare.
  [[nodiscard]] std::string table() const;

 private:
  struct Setting {
    Index first_test = 0;
    Spread gflops;
    std::optional<double> gflops_per_watt;  ///< the median, if every repeat has one
  };

  [[nodiscard]] std::vector<std::string> cells(const Setting& setting) const;

  Sweep sweep_;
  Index tests_ = 0;
  Index ranked_ = 0;
  std::vector<double> rates_;  // of the setting under way
  std::vector<double> efficiencies_;
  std::vector<Setting> best_;
};

}  // namespace tandem
