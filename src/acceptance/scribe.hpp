// One rank's account of an acceptance run: the log, the results file, and the evidence for the verdict.
#pragma once

#include "acceptance/assessment.hpp"
#include "campaign/progress.hpp"
#include "formats/output_file.hpp"
#include "formats/sweep.hpp"

namespace tandem::acceptance {

/// Everything is written before a call returns. A failed write throws std::system_error.
class Scribe {
 public:
  /// `system` is the whole system's problem, unless every node is left out.
  Scribe(OutputFile results, const Provenance& provenance, const std::optional<Sweep>& system,
         const Opening& opening);

  void begin_stage(Stage stage);
  /// For the whole system's solves, which also go on record as HPL tests.
  void begin_test(const Problem& problem);
  void advance(double fraction, double seconds);
  void end_test(const TestRecord& test);

  void add(const Round& round);
  void end_stage();

  /// Whether the machine passes.
  bool finish();
  /// In the place of finish().
  void interrupt(std::string_view signal);

 private:
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string describe_solves(const Round& round) const;
  [[nodiscard]] Assessment judge() const;
  void conclude(const Assessment& assessment);

  OutputFile log_ = OutputFile::standard_output();
  OutputFile results_;
  std::vector<RankInfo> inventory_;
  Evidence evidence_;
  StageEnd stage_;
  Tally tests_;
  std::optional<Progress> progress_;
  double fraction_ = 0;
  double synced_ = 0;
};

}  // namespace tandem::acceptance
