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

/// Every rank of a channel adds the matching operations in the same order, on buffers of the same
/// size and Space. Operations need not buffer anything.
class Channel : public Sequence {
 public:
  using Sequence::Sequence;

  virtual void send_receive(const Message& out, const Message& in) = 0;
  /// The library's own broadcast.
  virtual void broadcast(View values, int root) = 0;

  void send(const Message& out) { send_receive(out, {}); }
  void receive(const Message& in) { send_receive({}, in); }

  /// Moves `values` along a route. Piece i starts at `piece_start(i)`, for i up to route.pieces.
  void run(const Route& route, View values, const std::function<Index(Index)>& piece_start);

  /// Leaves on every rank the combination of all ranks' `values`, in log2(P) rounds. Some contributions
  /// count twice, so `combine(mine, other)` must be idempotent. Both buffers are on the host.
  void combine_all(const Axis& line, View values, View scratch, void (*combine)(View, ConstView));
};

}  // namespace tandem
