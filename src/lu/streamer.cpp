#include "lu/streamer.hpp"

#include <cmath>

#include "lu/buffers.hpp"

namespace tandem {

Event Streamer::multiply_subtract(const Event& start, const Factor& a, ConstView b, View c) {
  if (c.empty()) return start;
  in_.wait(start);
  // Wide tiles, because the link moves long lines faster.
  const Index edge = std::min(4 * static_cast<Index>(std::sqrt(static_cast<double>(buffers_.rows))),
                              round_down(buffers_.rows, kAlignment));
  for (const Range cols : Range{0, c.cols}.even_pieces(edge)) {
    const Index stride = round_up(cols.size(), kAlignment);
    for (const Range rows : Range{0, c.rows}.even_pieces(buffers_.rows / stride)) {
      const Index turn = tiles_++ % buffers_.cols;
      const View tile = buffers_.column(turn).as_row_major(rows.size(), stride).col_block({0, cols.size()});
      in_.wait(free_[turn]);
      in_.copy(c.block(rows, cols), tile);
      update_.queue().follow(in_);
      update_.multiply_subtract(a.row_block(rows), b.col_block(cols), tile);
      out_.follow(update_.queue());
      out_.copy(tile, c.block(rows, cols));
      free_[turn] = out_.record();
    }
  }
  return out_.stamp();
}

}  // namespace tandem
