// Blocking MPI collectives for set-up and reporting. The LU's own traffic goes through a Channel.
#pragma once

#include <mpi.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/monitor.hpp"
#include "tandem/problem.hpp"

namespace tandem {

/// Throws std::runtime_error, naming `call`, unless `status` is MPI_SUCCESS.
void check_mpi(int status, std::string_view call);

/// All that the library says about itself, name and version first.
std::string mpi_library_version();

/// For the monitor. Opening a GPU may compile its kernels, and libraries that connect GPUs block meanwhile.
inline constexpr double kSecondsToOpenGpus = 300;

enum class Reduction { Sum, Min, Max };

/// Owns an MPI communicator. All but the accessors, enter_phase() and pass() is collective. A rank that waits
/// in here gives up its core, so that ranks which share one, or sit a test out, do not slow the others.
class Communicator {
 public:
  /// Duplicates `parent`. The monitor sees the waits of this communicator and of those made from it.
  explicit Communicator(MPI_Comm parent, Monitor* monitor = nullptr);
  ~Communicator();
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  [[nodiscard]] Monitor* monitor() const { return monitor_; }

  /// Tells the monitor, if there is one, that this rank begins a phase. See Monitor::enter.
  void enter_phase(std::string_view phase, double quiet_seconds) const;

  [[nodiscard]] Communicator duplicate() const { return Communicator(handle_, monitor_); }
  /// The ranks with the same `color` (>= 0), in the order of `key`.
  [[nodiscard]] Communicator split(int color, int key) const;
  /// The ranks on this rank's node.
  [[nodiscard]] Communicator node() const;

  void barrier() const;
  void reduce(std::span<double> values, Reduction reduction) const;
  [[nodiscard]] Index reduce(Index value, Reduction reduction) const;
  void broadcast(std::span<std::byte> bytes, int root) const;
  [[nodiscard]] std::string broadcast(std::string text, int root) const;
  /// Every rank's text, in rank order: on `root` only, or on all ranks if there is none.
  [[nodiscard]] std::vector<std::string> gather(const std::string& text, std::optional<int> root) const;
  /// The text of the lowest rank that has one; empty if none has.
  [[nodiscard]] std::string first_text(const std::string& text) const;
  /// Called by ranks `from` and `to` alone. Both get the text of the first.
  [[nodiscard]] std::string pass(std::string text, int from, int to) const;

 private:
  struct Adopt {};
  Communicator(Adopt, MPI_Comm handle, Monitor* monitor);

  MPI_Comm handle_ = MPI_COMM_NULL;
  Monitor* monitor_ = nullptr;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace tandem
