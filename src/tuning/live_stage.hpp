// Runs the slices of `xhpl tune` on the job's ranks. All but the accessors is collective.
#pragma once

#include <chrono>

#include "campaign/session.hpp"
#include "tuning/slices.hpp"

namespace tandem::tuning {

/// A whole solve failed its check, so no setting can be trusted. Thrown on all ranks.
struct WrongAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class LiveStage final : public Stage {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// `all_cpus` are this rank's hardware threads, in the order in which more compute threads would take
  /// them. `world` must outlive the stage.
  LiveStage(const Communicator& world, const machine::Site& site, std::vector<int> all_cpus,
            const SessionOptions& options, Deadline deadline);

  void staff(const Crew& crew) override;
  std::optional<Timing> solve(const Setting& setting, std::optional<Index> stop_at_column) override;
  [[nodiscard]] double seconds_left() const override;

  [[nodiscard]] Staffing staffing() const;
  [[nodiscard]] Session& session() { return session_.value(); }
  [[nodiscard]] const Tally& tally() const { return tally_; }

  /// Gets each slice or solve that ran.
  std::function<void(const Setting&, const MeteredResult&)> on_solved;

 private:
  void open();

  const Communicator& world_;
  machine::Site site_;
  Resources launched_;
  std::vector<int> all_cpus_;
  SessionOptions options_;
  Deadline deadline_;
  Crew crew_;
  Tally tally_;  // of the whole solves

  // A solver keeps its threads for life, so each crew gets a new one.
  std::unique_ptr<Solver> solver_;
  std::optional<Session> session_;
};

}  // namespace tandem::tuning
