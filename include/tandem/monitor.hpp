#pragma once

#include <functional>
#include <string_view>

namespace tandem {

/// Looks on while a solver works, so that its caller can notice a hang or a signal. All calls come from
/// the thread that called the solver, and may use MPI on other communicators.
class Monitor {
 public:
  Monitor() = default;
  virtual ~Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  /// A phase begins, in which a healthy job may show no progress for as long as `quiet_seconds`.
  virtual void enter(std::string_view phase, double quiet_seconds) = 0;

  /// Comes at every turn of every wait. `progressed` says that this rank has work under way on its cores,
  /// or has started or ended something since the last call.
  virtual void poll(bool progressed) = 0;

  /// Must run `call`, which waits for other ranks inside MPI, where no poll can come. They have all arrived.
  virtual void block_in(const std::function<void()>& call) { call(); }
};

}  // namespace tandem
