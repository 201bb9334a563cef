// What the log and the results file say about a test and about a sweep's end.
#pragma once

#include <optional>
#include <string>

#include "formats/telemetry.hpp"
#include "tandem/result.hpp"

namespace tandem {

enum class Verdict { Passed, Unchecked, Failed, Skipped };

struct TestRecord {
  Index index = 0;  ///< in its sweep, from 0
  Problem problem;
  Verdict verdict = Verdict::Skipped;
  std::string reason;            ///< why it was skipped, or failed otherwise than by its residual
  std::optional<Result> result;  ///< unless it was skipped
  std::optional<Telemetry> telemetry;

  /// A failed test has none.
  [[nodiscard]] std::optional<double> gflops_per_watt() const {
    if (verdict == Verdict::Failed || !result || !telemetry || !telemetry->power.watts) return std::nullopt;
    return result->gflops / *telemetry->power.watts;
  }
};

struct Tally {
  Index passed = 0;
  Index unchecked = 0;
  Index failed = 0;
  Index skipped = 0;

  void add(Verdict verdict) {
    switch (verdict) {
      case Verdict::Passed:
        ++passed;
        break;
      case Verdict::Unchecked:
        ++unchecked;
        break;
      case Verdict::Failed:
        ++failed;
        break;
      case Verdict::Skipped:
        ++skipped;
        break;
    }
  }

  [[nodiscard]] Index total() const { return passed + unchecked + failed + skipped; }
};

}  // namespace tandem
