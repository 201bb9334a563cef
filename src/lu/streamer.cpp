#include "lu/streamer.hpp"

#include <cmath>

#include "lu/buffers.hpp"

namespace tandem {
namespace {

// Cuts `extent` evenly in parts of at most `most`, at multiples of DGEMM's tiles where those fit.
std::vector<Range> cut_evenly(Index extent, Index most) {
  const Index unit = most >= 1024 ? 128 : 1;
  const Index parts = ceil_div(extent, round_down(most, unit));
  return Range{0, extent}.pieces(round_up(ceil_div(extent, parts), unit));
}

}  // namespace

Event Streamer::multiply_subtract(const Event& start, ConstView a, ConstView b, View c) {
  if (c.empty()) return start;
  in_.wait(start);
  // Wide tiles, because the link moves long lines faster.
  const Index edge = std::min(4 * static_cast<Index>(std::sqrt(static_cast<double>(buffers_.rows))),
                              round_down(buffers_.rows, kAlignment));
  for (const Range cols : cut_evenly(c.cols, edge)) {
    const Index stride = round_up(cols.size(), kAlignment);
    for (const Range rows : cut_evenly(c.rows, buffers_.rows / stride)) {
      const Index turn = tiles_++ % buffers_.cols;
      const View tile = buffers_.column(turn).as_row_major(rows.size(), stride).col_block({0, cols.size()});
      in_.wait(free_[turn]);
      in_.copy(c.block(rows, cols), tile);
      update_.follow(in_);
      update_.multiply_subtract(a.row_block(rows), b.col_block(cols), tile);
      out_.follow(update_);
      out_.copy(tile, c.block(rows, cols));
      free_[turn] = out_.record();
    }
  }
  return out_.stamp();
}

}  // namespace tandem
