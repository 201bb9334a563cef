#include "transport/channel.hpp"

namespace tandem {

void Channel::exchange(const std::vector<Shift>& rounds) {
  for (const Shift& shift : rounds) send_receive(shift.out, shift.in);
}

void Channel::run(const Route& route, View values, const std::function<Index(Index)>& piece_start) {
  const auto message = [&](const Hop& hop) {
    return Message{hop.peer, values.row_block({piece_start(hop.pieces.begin), piece_start(hop.pieces.end)})};
  };
  std::vector<Shift> rounds;
  rounds.reserve(route.rounds.size());
  for (const Round& round : route.rounds) rounds.push_back({message(round.send), message(round.receive)});
  exchange(rounds);
}

void Channel::combine_all(const Axis& line, View values, View scratch, void (*combine)(View, ConstView)) {
  const View other = scratch.row_block({0, values.rows});
  for (int distance = 1; distance < line.processes; distance *= 2) {
    send_receive({line.neighbour(distance), values}, {line.neighbour(-distance), other});
    call([=] { combine(values, other); });
  }
}

}  // namespace tandem
