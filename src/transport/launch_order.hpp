// Decides when a transfer on a DeviceLink is launched.
//
// Kernels that wait for peers deadlock in two ways. A GPU may run the kernels of two links one after the
// other, so all ranks must launch them in one order. And any CUDA call may wait for the running kernels,
// as when it loads a new one, so a rank must make none while a peer's launch still depends on it.
//
// A fixed order would hold transfers that are ready behind one that is not. So the ranks of a transfer
// make the order as they go, in three votes over MPI:
//
//   1. All are ready. Until then the transfer holds up nothing but its own channel.
//   2. Each proposes a stamp above all that it has seen, and the highest counts. A rank launches the
//      transfer once no other that it has proposed for can end up with a lower stamp.
//   3. All have launched. From its own launch until then, a rank does nothing but vote.
//
// Whenever a rank is free to call CUDA, then, all ranks have launched its kernels and all the ones before
// those, which therefore end. So every rank keeps voting, and the transfer with the lowest stamp goes ahead.
#pragma once

#include <array>
#include <list>
#include <optional>

#include "grid/communicator.hpp"

namespace tandem {

/// Finds the highest of the values that the ranks of a transfer give, without blocking.
class Vote {
 public:
  /// Among all of `line`, or between this rank and `partner`.
  Vote(const Communicator& line, std::optional<int> partner) : line_(line), partner_(partner) {}
  Vote(const Vote&) = delete;
  Vote& operator=(const Vote&) = delete;
  ~Vote() = default;

  void cast(Index value);
  [[nodiscard]] std::optional<Index> outcome();

 private:
  const Communicator& line_;
  std::optional<int> partner_;
  Index mine_ = 0;
  Index theirs_ = 0;
  std::array<MPI_Request, 2> requests_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

/// One for all of a rank's links.
class LaunchOrder {
 public:
  enum class Stage { Gathering, Proposed, Stamped, Launched };

  struct Entry {
    Entry(const Communicator& line, std::optional<int> partner) : vote(line, partner) {}

    Vote vote;
    Stage stage = Stage::Gathering;
    Index stamp = 0;
  };

  explicit LaunchOrder(const Communicator& world) : rank_(world.rank()), ranks_(world.size()) {}

  /// This rank is ready for a transfer with all of `line`, or with `partner` alone.
  Entry& enter(const Communicator& line, std::optional<int> partner);
  /// Moves the first two votes of all entries on.
  void advance();
  [[nodiscard]] bool is_next(const Entry& entry) const;
  /// To be called after the launch until it says true, which ends the entry.
  [[nodiscard]] bool all_have_launched(Entry& entry);

 private:
  Index rank_;
  Index ranks_;
  Index highest_stamp_ = 0;
  std::list<Entry> entries_;
};

}  // namespace tandem
