// The records of one or several runs, boiled down as they come to what a verdict needs.
#pragma once

#include <map>
#include <utility>

#include "acceptance/records.hpp"

namespace tandem::acceptance {

struct Point {
  double seconds = 0;  ///< into its stage
  double gflops = 0;
  double slowest_gflops = 0;  ///< of the solves that it stands for
  double cpu_share = 0;
  std::optional<double> watts;    ///< of the part's GPUs together
  std::optional<double> celsius;  ///< of the hottest, in those solves
};

/// The solves of one part in one stage. Its size is bounded, however many there are.
struct Series {
  static constexpr std::size_t kMostPoints = 1024;
  static constexpr std::size_t kMostDigests = 8;
  static constexpr std::size_t kMostFailureTimes = 100;

  Solve first;
  double seconds = 0;  ///< at the end of its last round
  Index solves = 0;
  Index failed = 0;
  Index skipped = 0;
  std::optional<Solve> failure;  ///< the first that failed
  std::vector<double> failure_seconds;
  std::string skip_reason;

  Index rated = 0;  ///< the solves that passed, after the soak
  double slowest = 0;
  double fastest = 0;
  Index stride = 1;
  std::vector<Point> points;  ///< every `stride`th of those

  /// How often each arithmetic and digest came, among the solves that passed.
  std::map<std::pair<std::string, std::string>, Index> digests;
};

struct RunEvidence {
  Opening opening;
  std::map<std::pair<Stage, int>, Series> series;  ///< by the part's first rank
  std::map<int, Sensors> sensors;                  ///< by rank, the worst
  std::vector<Link> links;
  std::array<Index, kStageNames.size()> rounds{};
  std::array<bool, kStageNames.size()> finished{};
  bool ended = false;
};

/// All but an Opening belongs to the run that was opened last. Records that do not fit it throw InputError.
class Evidence {
 public:
  void add(Opening opening);
  void add(const Round& round);
  void add(const StageEnd& end);
  void end_run();
  /// Says that records are missing, as from an empty or torn file. The verdict is then incomplete at best.
  void add_loss(std::string what) { losses_.push_back(std::move(what)); }

  [[nodiscard]] const std::vector<RunEvidence>& runs() const { return runs_; }
  [[nodiscard]] const std::vector<std::string>& losses() const { return losses_; }

  /// The strictest that any run was given.
  [[nodiscard]] Criteria criteria() const;

 private:
  RunEvidence& current();

  std::vector<RunEvidence> runs_;
  std::vector<std::string> losses_;
};

/// Keeps the higher of each reading, but the lower clock, and adds up the errors.
void keep_worst(Sensors& worst, const Sensors& other);

}  // namespace tandem::acceptance
