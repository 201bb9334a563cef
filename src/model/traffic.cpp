#include "model/traffic.hpp"

#include <bit>

#include "engine/host_leaf.hpp"
#include "grid/routes.hpp"
#include "model/units.hpp"
#include "transport/mpi_channel.hpp"

namespace tandem::model {
namespace {

// More pieces than this change neither a route's volume nor, beside their size, its latency.
constexpr Index kMostRoutePieces = 16;

double all_gather_rounds(bool doubling, const Axis& line) {
  return real(std::ssize(all_gather_route(doubling, line).rounds));
}

}  // namespace

Index most_owned(Axis axis, Range global) {
  axis.me = axis.owner_of_global(global.begin);
  const Index of_first = axis.local_of_global(global).size();
  axis.me = axis.neighbour(1);  // has more only if the first block is cut short
  return std::max(of_first, axis.local_of_global(global).size());
}

Traffic::Traffic(const Layout& layout, const Figures& figures)
    : layout_(layout),
      figures_(figures),
      tree_rounds_(all_gather_rounds(true, layout.rows)),
      roll_rounds_(all_gather_rounds(false, layout.rows)) {}

double Traffic::between_hosts(double elements) const {
  return figures_.network.latency_us * kMicro + gigabytes(elements) / figures_.network.gb_per_s;
}

double Traffic::messages(double count, double elements) const {
  if (count == 0) return 0;
  const double each = elements / count;
  if (!figures_.on_gpu || figures_.network.direct) return count * between_hosts(each);
  // A pipeline of pieces: the slower link sets the pace, and the first and last copies come on top.
  const HostLink& link = figures_.host_link;
  const double piece = std::min(each, real(MpiOptions{}.staged_piece));
  const double copy = link.latency_us * kMicro + gigabytes(piece) / link.gb_per_s;
  return count * (2 * copy + std::max(between_hosts(each), gigabytes(each - piece) / link.duplex_gb_per_s));
}

double Traffic::gather(Range step, Index rows) const {
  const Index blocks = blocks_in(step, layout_.cols.nb);
  const double foreign = real(blocks - ceil_div(blocks, layout_.cols.processes));
  return messages(foreign, foreign / real(blocks) * real(step.size()) * real(step.size() + rows));
}

double Traffic::pivoting(Index width) const {
  if (layout_.rows.processes == 1) return 0;
  const Index leaf = layout_.shared_leaf_width();
  const double top_block =
      messages(real(ceil_div(width, layout_.rows.nb)) + tree_rounds_ - 1, real(width) * real(width));
  const double pivots = real(width) * between_hosts(real(HostLeaf::candidate_size(leaf)));
  const double pivot_rows = real(ceil_div(width, leaf)) * between_hosts(real(leaf) * real(width + 1));
  return top_block + tree_rounds_ * (pivots + pivot_rows);
}

double Traffic::round_trip(Index width, Index height) const {
  const double others = real(layout_.rows.processes - 1);
  return messages(2 * others, 2 * others * real(width) * (real(height) / (others + 1) + real(width)));
}

const Traffic::RouteShape& Traffic::shape_for(Index pieces) {
  const auto [place, is_new] = shapes_.try_emplace(pieces);
  RouteShape& shape = place->second;
  if (!is_new) return shape;

  // MPI libraries scatter and gather long messages much as the long variant does.
  const Broadcast asked = layout_.problem.algorithm.broadcast;
  const Broadcast variant = asked == Broadcast::Native ? Broadcast::Long : asked;
  const int processes = layout_.cols.processes;
  const auto route_of = [&](int process) {
    return broadcast_route(variant, {.processes = processes, .me = process}, 0, pieces);
  };
  const Route root = route_of(0);
  for (const Round& round : root.rounds) {
    if (round.send.pieces.empty()) continue;
    shape.in_all.messages += 1;
    shape.in_all.panels += real(round.send.pieces.size()) / real(root.pieces);
    if (round.send.peer == 1) shape.until_next = shape.in_all;
  }
  const auto source_of = [&](int process) {
    const Route route = route_of(process);
    const auto receives = [](const Round& round) { return !round.receive.pieces.empty(); };
    return std::ranges::find_if(route.rounds, receives)->receive.peer;
  };
  for (int process = source_of(processes - 1); process != 0; process = source_of(process)) ++shape.forwards;
  return shape;
}

Arrivals Traffic::broadcast(Index width, Index rows) {
  if (layout_.cols.processes == 1) return {};
  const Index stored = (width + rows) * (width + 1);
  const Index pieces = ceil_div(stored, layout_.tuning.broadcast_piece);
  const RouteShape& shape =
      shape_for(std::min(kMostRoutePieces, static_cast<Index>(std::bit_floor<std::uint64_t>(pieces))));
  const auto time_of = [&](const Sent& sent) { return messages(sent.messages, sent.panels * real(stored)); };

  const double mean_message = shape.in_all.panels * real(stored) / shape.in_all.messages;
  const double forward = messages(1, std::min(mean_message, real(stored) / real(pieces)));
  return {.next = time_of(shape.until_next),
          .last = time_of(shape.in_all) + shape.forwards * forward,
          .link = messages(1, real(stored))};
}

double Traffic::exchange(Range step, Index cols) const {
  const Index processes = layout_.rows.processes;
  if (processes == 1 || cols == 0) return 0;
  const bool doubling = gathers_by_doubling(layout_.problem.algorithm, cols);
  // The pivots of a random matrix fall evenly on the process rows. The rows that they displace all leave
  // the owners of the top block.
  const double others = real(processes - 1);
  const double foreign_cols = real(cols) * others / real(processes);
  const double pivot_rows = messages(others, real(step.size()) / real(processes) * foreign_cols);
  const double displaced = messages(others, real(most_owned(layout_.rows, step)) * foreign_cols);
  const double solved = messages(doubling ? tree_rounds_ : roll_rounds_, real(step.size()) * foreign_cols);
  return pivot_rows + displaced + solved;
}

double Traffic::back_solve(Index block) const {
  const double count = real(layout_.cols.processes - 1) + tree_rounds_;
  return messages(count, count * real(block));
}

}  // namespace tandem::model
