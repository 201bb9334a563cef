#include "transport/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

constexpr Index kPiecesOnTrial = 16;  // enough for staging to reach its pace
constexpr int kRounds = 3;            // the first opens the connections

// Each rank sends numbers of its own to the next one on the line. Returns the best round's seconds.
double time_shift(const Communicator& line, Carrier& carrier, Index count) {
  if (line.size() == 1) return 0;
  const Axis ring{.processes = line.size(), .me = line.rank()};
  Queue& queue = carrier.staging.to_host;
  const Allocation memory = carrier.staging.engine.allocate(2 * count, Space::Device);
  const View both = View::vector(memory.get(), 2 * count, Space::Device).as_column_major(count, 2);
  const Shift shift{{ring.neighbour(1), both.column(0)}, {ring.neighbour(-1), both.column(1)}};
  const std::unique_ptr<Channel> channel = carrier.channel(line, true, true);

  double best = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    queue.number_rows(shift.out.values, Axis{}, ring.me * count + round);
    queue.finish();
    line.barrier();
    const double start = now();
    channel->exchange({shift});
    channel->finish();
    best = std::min(best, now() - start);
  }

  std::vector<double> arrived(count);
  queue.copy(shift.in.values, View::vector(arrived.data(), count));
  queue.finish();
  Index wrong = 0;
  const Index first = shift.in.peer * count + kRounds - 1;
  for (Index i = 0; i < count; ++i) wrong += arrived[i] == static_cast<double>(first + i) ? 0 : 1;
  // Also keeps every rank's memory and link until all are through with them.
  if (line.reduce(wrong, Reduction::Sum) > 0)
    throw TransportError("a test message arrived with wrong values");
  return best;
}

// Along the rows and then the columns of a square of the ranks: that takes in links within and between
// nodes, and no rank gets more peers than on a grid.
void measure(const Communicator& world, Carrier& carrier, TransportTrial& trial) {
  const Index count = kPiecesOnTrial * carrier.options.staged_piece;
  const int side = static_cast<int>(std::ceil(std::sqrt(world.size())));
  carrier.transport = trial.transport;
  double slowest = 0;
  for (const int color : {world.rank() / side, world.rank() % side}) {
    const Communicator line = world.split(color, world.rank());
    std::string failure;
    try {
      slowest = std::max(slowest, time_shift(line, carrier, count));
    } catch (const TransportError& error) {
      failure = error.what();
    }
    trial.failure = world.first_text(failure);
    if (!trial.failure.empty()) return;
  }
  world.reduce({&slowest, 1}, Reduction::Max);
  trial.bytes_per_second = static_cast<double>(count * sizeof(double)) / slowest;
}

}  // namespace

TransportChoice choose_transport(const Communicator& world, Transport wish, Carrier& carrier) {
  std::vector<TransportTrial> trials;
  for (const Transport transport : {Transport::Staged, Transport::CudaMpi, Transport::Nccl}) {
    if (wish != Transport::Auto && wish != transport) continue;
    TransportTrial& trial = trials.emplace_back(TransportTrial{.transport = transport});
    if (transport != Transport::Staged)
      trial.failure = world.first_text(carrier.direct.obstacle(world, transport, wish == transport));
  }

  const auto works = [](const TransportTrial& trial) { return trial.failure.empty(); };
  const auto is_direct_candidate = [&](const TransportTrial& trial) {
    return works(trial) && trial.transport != Transport::Staged;
  };
  if (std::ranges::any_of(trials, is_direct_candidate)) {
    for (TransportTrial& trial : trials) {
      if (works(trial)) measure(world, carrier, trial);
    }
  }

  // Of equals the first is taken, which is staging where nothing was measured.
  const TransportTrial& best = *std::ranges::max_element(trials, {}, &TransportTrial::bytes_per_second);
  if (!works(best)) {
    throw TransportError(
        fmt::format("the transport {} cannot be used: {}", name_of(best.transport), best.failure));
  }
  carrier.transport = best.transport;
  return {best.transport, trials};
}

}  // namespace tandem
