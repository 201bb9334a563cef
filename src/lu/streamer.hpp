// A GPU's update of a matrix that is on the host.
#pragma once

#include <vector>

#include "emulation/multiplier.hpp"

namespace tandem {

/// Passes tiles through a few device buffers. With three queues and three buffers, both directions of
/// the link and the DGEMM overlap; one of each also works.
class Streamer {
 public:
  /// `buffers` has a column for each tile in flight.
  Streamer(Queue& in, const Multiplier& update, Queue& out, View buffers)
      : in_(in), update_(update), out_(out), buffers_(buffers), free_(buffers.cols) {}

  /// c -= a b, after `start`, where `c` is row-major and on the host. Returns the end.
  Event multiply_subtract(const Event& start, const Factor& a, ConstView b, View c);

 private:
  Queue& in_;
  Multiplier update_;
  Queue& out_;
  View buffers_;
  std::vector<Event> free_;
  Index tiles_ = 0;
};

}  // namespace tandem
