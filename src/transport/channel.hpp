// Transfers between the ranks of a process row or column, as operations of a Sequence.
#pragma once

#include <functional>

#include "engine/scheduler.hpp"
#include "engine/view.hpp"
#include "grid/routes.hpp"

namespace tandem {

/// Consecutive values going to or coming from `peer`. Without values, nothing moves.
struct Message {
  int peer = 0;
  View values;
};

/// A send and a receive that proceed together.
struct Shift {
  Message out;
  Message in;

  [[nodiscard]] bool empty() const { return out.values.empty() && in.values.empty(); }
};

/// Every rank of a channel adds the matching operations in the same order, on buffers of the same
/// size and Space. Operations need not buffer anything.
class Channel : public Sequence {
 public:
  using Sequence::Sequence;

  virtual void send_receive(const Message& out, const Message& in) = 0;
  /// The library's own broadcast.
  virtual void broadcast(View values, int root) = 0;

  /// These two match only each other.
  virtual void send(const Message& out) { send_receive(out, {}); }
  virtual void receive(const Message& in) { send_receive({}, in); }

  /// One round after the other. Every rank of the channel calls it, and none may count on getting its
  /// messages before all have come.
  virtual void exchange(const std::vector<Shift>& rounds);

  /// Moves `values` along a route, as one exchange. Piece i starts at `piece_start(i)`, for i up to
  /// route.pieces.
  void run(const Route& route, View values, const std::function<Index(Index)>& piece_start);

  /// Leaves on every rank the combination of all ranks' `values`, in log2(P) rounds. Some contributions
  /// count twice, so `combine(mine, other)` must be idempotent. Both buffers are on the host.
  void combine_all(const Axis& line, View values, View scratch, void (*combine)(View, ConstView));
};

}  // namespace tandem
