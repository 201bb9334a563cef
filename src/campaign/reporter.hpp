// Rank 0's account of a sweep: the log, the results file and the progress in between.
#pragma once

#include <optional>
#include <string>

#include "campaign/progress.hpp"
#include "campaign/resume.hpp"
#include "formats/output_file.hpp"
#include "formats/provenance.hpp"
#include "formats/sweep.hpp"
#include "formats/test_record.hpp"

namespace tandem {

/// Everything is written before a call returns. A failed write throws std::system_error.
class Reporter {
 public:
  /// With a `terminal`, progress is a bar there; without, lines in the log.
  Reporter(OutputFile log, std::optional<OutputFile> results, std::optional<OutputFile> terminal);

  [[nodiscard]] bool has_results() const { return results_.has_value(); }

  /// With `earlier` tests, the results file is theirs and the next test is the one after them.
  void begin_run(const Provenance& provenance, const Sweep& sweep,
                 const std::optional<EarlierTests>& earlier = {});
  void begin_test(Index index, const Problem& problem);
  void advance(double fraction, double seconds);
  void end_test(const TestRecord& test);
  void end_run(const Tally& tally);
  /// In the place of end_run: says how far the run got.
  void interrupt(std::string_view signal);

 private:
  [[nodiscard]] std::string title(Index index) const;
  [[nodiscard]] std::string remarks(const TestRecord& test) const;
  [[nodiscard]] std::vector<std::string> faults(const TestRecord& test) const;

  OutputFile log_;
  std::optional<OutputFile> results_;
  std::optional<OutputFile> terminal_;
  std::optional<Progress> progress_;
  std::optional<Ranking> ranking_;
  std::vector<RankInfo> inventory_;
  Index tests_ = 0;
  Index finished_ = 0;
  double fraction_ = 0;  // of the test after those
  bool checks_ = true;
  bool header_due_ = true;
};

}  // namespace tandem
