// The ranks of one launch, and how they fail together.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include "app/common_options.hpp"
#include "app/stop_signals.hpp"
#include "app/watchdog.hpp"
#include "grid/communicator.hpp"

namespace tandem {

/// Writes an error to standard error, in a form that no script takes for a result.
void print_error(std::string_view message);

/// InputError and machine::SiteError are thrown by all ranks together, and end the job in good order. Any
/// other exception may be one rank's alone, and aborts it.
class Job {
 public:
  /// Collective. MPI must outlive the job. A job that makes no progress for `stall_seconds` is ended,
  /// unless that is 0.
  explicit Job(double stall_seconds = kDefaultStallSeconds);

  /// Obeys SIGTERM and SIGINT while `action` runs. Rank `speaker` first calls `last_words` with the
  /// signal's name. It also does so, with "a stall", if it is the rank that finds the job stalled.
  void interruptible(const std::function<void()>& action,
                     const std::function<void(std::string_view)>& last_words, int speaker = 0) const;

  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] bool is_root() const { return world_.rank() == 0; }

  /// Collective. Runs `action` on rank 0. If it throws, all ranks throw an InputError with its message.
  void on_root(const std::function<void()>& action) const;

  /// Runs `action`, and ends the job if it throws what the other ranks may not have thrown. That happens
  /// before the caller's objects are destroyed, whose destructors might wait for those ranks.
  void guard(const std::function<void()>& action) const;

 private:
  [[noreturn]] void abort(std::string_view cause) const;
  [[noreturn]] void end_stalled(const Stall& stall) const;
  [[noreturn]] static void end_all_ranks();
  [[nodiscard]] bool wins_the_word() const;
  [[nodiscard]] bool hears_rank_below(int limit, double seconds) const;

  std::vector<std::string> hosts_;
  mutable std::optional<StopSignals> signals_;
  Watchdog watchdog_;
  Communicator world_;
  Communicator failures_;  ///< carries nothing but the claims of failing ranks
};

}  // namespace tandem
