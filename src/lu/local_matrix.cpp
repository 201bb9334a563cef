#include "lu/local_matrix.hpp"

namespace tandem {

LocalMatrix::LocalMatrix(const Buffers& buffers, Index local_cols, Index resident_end)
    : device_(buffers.device_matrix),
      host_(buffers.host_matrix),
      cols_(local_cols),
      host_shift_(local_cols - host_.cols),
      window_{0, std::clamp(resident_end, host_shift_, device_.cols)} {}

std::vector<Slab> LocalMatrix::on_device(Range cols) const {
  std::vector<Slab> slabs;
  for (Index begin = cols.begin; begin < cols.end; begin = slabs.back().cols.end) {
    const Index lap = round_down(begin, device_.cols);
    const Range part{begin, std::min(cols.end, lap + device_.cols)};
    slabs.push_back({part, device_.col_block(part.from(lap))});
  }
  return slabs;
}

std::vector<Slab> LocalMatrix::slabs(Range cols) const {
  std::vector<Slab> slabs = on_device(cols.intersect(window_));
  const Range left = cols.intersect({0, window_.begin});
  const Range right = cols.intersect({window_.end, cols_});
  if (!left.empty()) slabs.insert(slabs.begin(), {left, host_.col_block(left), false});
  if (!right.empty()) slabs.push_back({right, host_.col_block(right.from(host_shift_)), false});
  return slabs;
}

void LocalMatrix::move_window(Queue& to_host, Queue& to_device, Index resident_end, Index finished,
                              Index finished_rows) {
  const Index end =
      std::clamp(resident_end, window_.begin + host_shift_, std::min(cols_, finished + device_.cols));
  if (end < window_.end) {
    move(to_host, {end, window_.end}, host_shift_, device_.rows, Space::Host);
    window_.end = end;
  }
  // Each side has room only for what the other has just given up, and a little more.
  while (window_.end < end) {
    const Index begin = std::max(window_.begin, std::min(end - device_.cols, window_.end - host_shift_));
    const Range arriving{window_.end, std::min(end, begin + device_.cols)};
    move(to_host, {window_.begin, begin}, 0, finished_rows, Space::Host);
    move(to_device, arriving, host_shift_, device_.rows, Space::Device);
    window_ = {begin, arriving.end};
  }
}

void LocalMatrix::move(Queue& queue, Range cols, Index host_shift, Index rows, Space to) {
  if (cols.empty()) return;
  queue.wait(last_move_);
  await(queue, cols);
  for (const Slab& slab : on_device(cols)) {
    const View device = slab.values.row_block({0, rows});
    const View host = host_.block({0, rows}, slab.cols.from(host_shift));
    queue.copy(to == Space::Host ? device : host, to == Space::Host ? host : device);
  }
  last_move_ = queue.record();
  in_use_until(cols, last_move_);
}

void LocalMatrix::in_use_until(Range cols, const Event& event) { uses_.push_back({cols, event}); }

void LocalMatrix::await(Sequence& sequence, Range cols) const {
  for (const Use& use : uses_) {
    if (!use.cols.intersect(cols).empty()) sequence.wait(use.end);
  }
}

void LocalMatrix::forget_ended_work() {
  std::erase_if(uses_, [](const Use& use) { return use.end.done(); });
}

}  // namespace tandem
