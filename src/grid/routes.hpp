// Who sends which piece of a buffer to whom. Every route completes on a transport that buffers nothing.
#pragma once

#include <vector>

#include "grid/axis.hpp"
#include "tandem/problem.hpp"

namespace tandem {

/// Consecutive pieces going to, or coming from, a peer. Without pieces, nothing moves.
struct Hop {
  int peer = 0;
  Range pieces;
};

/// A send and a receive that proceed together; the next round starts when both have ended.
struct Round {
  Hop send;
  Hop receive;
};

/// One process's part in moving a buffer that is cut in `pieces`.
struct Route {
  Index pieces = 1;
  std::vector<Round> rounds;
};

/// Takes `root`'s buffer to every process. The rings forward `ring_pieces` one behind the other; the
/// modified variants first serve the process after the root, which has the next panel, and spare it
/// the forwarding. Broadcast::Native has no route.
Route broadcast_route(Broadcast variant, const Axis& line, int root, Index ring_pieces);

/// Which all_gather_route SWAP asks for, for a chunk of `cols`.
constexpr bool gathers_by_doubling(const Algorithm& algorithm, Index cols) {
  return algorithm.swap == Swap::BinaryExchange ||
         (algorithm.swap == Swap::Mix && cols <= algorithm.swap_threshold);
}

/// Gives every process the piece of each. Pieces are numbered from the holder: its piece i is that
/// of line.neighbour(i). `doubling` takes log2(P) rounds; otherwise they roll round in P - 1.
Route all_gather_route(bool doubling, const Axis& line);

}  // namespace tandem
