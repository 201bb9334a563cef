// Notices that the job has stopped, and finds the ranks that no longer answer.
//
// It sends nothing while its rank makes progress. Rank 0, once it has made none for half the time limit,
// calls the roll, and any rank's progress counts as its own. Every other rank only asks whether a lower one
// is still there to do that. So the lowest rank that is alive judges, and no other. Stalled ranks also call
// a few partners and tell the judge of those that are silent, which shows a broken link between two others.
#pragma once

#include <mpi.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tandem/monitor.hpp"

namespace tandem {

struct Stall {
  std::string phase;
  double seconds = 0;
  bool was_extended = false;  ///< the phase asked for more time than the timeout gives
  int caller = 0;
  std::vector<int> silent;  ///< the ranks that did not answer the caller
  bool is_blocked = false;  ///< the caller is inside MPI and could call nobody; a timer thread reports
};

/// `hosts` has every rank's, or is empty if they are not known yet.
std::string describe_stall(const Stall& stall, const std::vector<std::string>& hosts);

class Watchdog final : public Monitor {
 public:
  /// Nothing else may send messages between two ranks of `ranks`. A `timeout` of 0 never ends.
  /// `on_stall` must end the job, and `on_look` is called many times a second during waits.
  Watchdog(MPI_Comm ranks, double timeout, std::function<void(const Stall&)> on_stall,
           std::function<void()> on_look);

  void enter(std::string_view phase, double quiet_seconds) override;
  void poll(bool progressed) override;
  void block_in(const std::function<void()>& call) override;

 private:
  [[nodiscard]] Stall stall_of(double seconds) const;
  void read_messages();
  void send(int rank, int tag) const;
  void report_partners(int to) const;
  void investigate();
  [[nodiscard]] bool has_answered(int rank) const;
  [[nodiscard]] std::optional<int> senior() const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
  double timeout_;
  std::function<void(const Stall&)> on_stall_;
  std::function<void()> on_look_;

  std::string phase_;
  double limit_;
  bool progressed_ = true;
  bool judged_ = false;  // by another rank, which is ending the job
  double last_look_;

  // The rest is on a clock of its own, which stands still while the process does.
  double clock_ = 0;
  double own_progress_ = 0;
  double others_progress_ = 0;
  double next_call_ = 0;
  std::optional<double> asking_since_;
  std::optional<double> calling_all_since_;
  std::map<int, double> last_answers_;
  std::optional<Stall> complaint_;  // the latest from another rank
};

}  // namespace tandem
