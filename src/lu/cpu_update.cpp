#include "lu/cpu_update.hpp"

namespace tandem {
namespace {

// Enough for a thread that is slowed to hold up little, and few enough to keep packing cheap.
Index tiles_per_thread(ConstView c, int threads) {
  constexpr Index kLargeTile = Index{1} << 21;
  return std::clamp<Index>(c.size() / kLargeTile / threads, 3, 16);
}

double flops_of(const Tile& tile, Index depth) {
  return 2 * static_cast<double>(tile.rows.size() * tile.cols.size()) * static_cast<double>(depth);
}

}  // namespace

struct CpuUpdate::Shared {
  explicit Shared(std::vector<Tile> all)
      : tiles(std::move(all)), claimed(tiles.size()), running_since(tiles.size()) {}

  bool claim(Index tile) { return !claimed[tile].exchange(true); }

  std::vector<Tile> tiles;
  std::vector<std::atomic<bool>> claimed;
  std::vector<std::atomic<double>> running_since;  // 0 unless a thread is at it
  std::atomic<double> finished_flops = 0;
  Event handed_over;  // the driver's alone
};

CpuUpdate::CpuUpdate(const Context& context, Panel& panel, ConstView u, View c, const Event& u_ready)
    : l_(panel.l21()),
      u_(u),
      c_(c),
      u_ready_(u_ready),
      threads_(context.queues.host_update.threads()),
      shared_(
          std::make_shared<Shared>(cut_in_tiles(c.rows, c.cols, tiles_per_thread(c, threads_) * threads_))) {
  Queue& feed = *context.queues.feed_cores;
  HostQueue& cores = context.queues.host_update;
  const View host_l =
      context.buffers.host_l.as_column_major(padded(l_.rows), l_.cols).row_block({0, l_.rows});
  const View host_u = context.buffers.host_u.block({0, u.rows}, {0, u.cols});

  feed.follow(cores);  // they are done with the last L and U
  feed.wait(panel.ready);
  feed.copy(l_, host_l);
  panel.readers.push_back(feed.record());
  feed.wait(u_ready);
  feed.copy(u, host_u);

  cores.follow(feed);
  span_.begin = cores.stamp();
  cores.parallel(std::ssize(shared_->tiles), [shared = shared_, host_l, host_u, c](Index which) {
    if (!shared->claim(which)) return;
    shared->running_since[which] = now();
    const Tile& tile = shared->tiles[which];
    host::multiply_subtract(host_l.row_block(tile.rows), host_u.col_block(tile.cols),
                            c.block(tile.rows, tile.cols));
    shared->running_since[which] = 0;
    shared->finished_flops += flops_of(tile, host_l.cols);
  });
  cores.add([shared = shared_] { return shared->handed_over.done() ? Poll::Done : Poll::Blocked; });
  span_.end = cores.stamp();
  context.timeline.note(&PhaseSeconds::update, cores, span_);
}

double CpuUpdate::backlog() const {
  return flops_of({{0, c_.rows}, {0, c_.cols}}, l_.cols) - shared_->finished_flops - handed_over_flops_;
}

double CpuUpdate::hand_over_beyond(const Context& context, double tolerable) {
  Queue& queue = *context.queues.take_over;
  Streamer streamer(queue, Multiplier(queue), queue, context.buffers.take_over_tile);
  for (Index which = std::ssize(shared_->tiles) - 1; which >= 0 && backlog() > tolerable; --which) {
    if (!shared_->claim(which)) continue;
    const Tile& tile = shared_->tiles[which];
    shared_->handed_over = streamer.multiply_subtract(
        u_ready_, {l_.row_block(tile.rows)}, u_.col_block(tile.cols), c_.block(tile.rows, tile.cols));
    handed_over_flops_ += flops_of(tile, l_.cols);
  }
  context.scheduler.wait(shared_->handed_over);
  return handed_over_flops_;
}

Effort CpuUpdate::effort() const {
  const double flops = shared_->finished_flops;
  if (!span_.begin.done()) return {};
  const double end = span_.end.done() ? span_.end.time() : now();
  double seconds = end - span_.begin.time();
  for (const double since : shared_->running_since) {
    if (since > 0 && flops > 0) seconds -= (end - since) / threads_;
  }
  return {flops, seconds};
}

}  // namespace tandem
