#include "grid/routes.hpp"

#include <stdexcept>

namespace tandem {
namespace {

// The routes below number the processes from the root, and serve the processes in `members`.

// Each chain passes the pieces from the root through its members in turn.
void add_chains(Route& route, const std::vector<Range>& chains, Index me) {
  for (Index piece = 0; me == 0 && piece < route.pieces; ++piece) {
    for (const Range chain : chains) {
      if (!chain.empty())
        route.rounds.push_back({.send = {static_cast<int>(chain.begin), {piece, piece + 1}}});
    }
  }
  for (const Range chain : chains) {
    if (me < chain.begin || me >= chain.end) continue;
    const int before = me == chain.begin ? 0 : static_cast<int>(me) - 1;
    const bool forwards = me + 1 < chain.end;
    for (Index piece = 0; piece <= route.pieces; ++piece) {
      Round round;
      if (piece < route.pieces) round.receive = {before, {piece, piece + 1}};
      if (piece > 0 && forwards) round.send = {static_cast<int>(me) + 1, {piece - 1, piece}};
      route.rounds.push_back(round);
    }
  }
}

// A binary tree spreads one piece to each of the root and the members, then the pieces roll round.
void add_spread_and_roll(Route& route, Range members, Index me) {
  const Index count = members.size() + 1;
  const Index place = me == 0 ? 0 : me - members.begin + 1;
  const auto process = [&](Index at) { return at == 0 ? 0 : static_cast<int>(members.begin + at - 1); };
  const auto piece = [&](Index at) { return Range{(at + count) % count, (at + count) % count + 1}; };

  for (Range held{0, count}; held.size() > 1;) {
    const Range upper = held.part(1, 2);
    if (place == held.begin) route.rounds.push_back({.send = {process(upper.begin), upper}});
    if (place == upper.begin) route.rounds.push_back({.receive = {process(held.begin), upper}});
    held = place < upper.begin ? held.part(0, 2) : upper;
  }
  for (Index turn = 0; turn + 1 < count; ++turn) {
    Round round;  // the root has everything, and may already be reading it
    if (place + 1 < count) round.send = {process(place + 1), piece(place - turn)};
    if (place > 0) round.receive = {process(place - 1), piece(place - 1 - turn)};
    route.rounds.push_back(round);
  }
}

}  // namespace

Route broadcast_route(Broadcast variant, const Axis& line, int root, Index ring_pieces) {
  if (variant == Broadcast::Native) throw std::logic_error("the library's broadcast has no route");
  const Index me = line.neighbour(-root);
  const bool modified =
      line.processes > 1 && (variant == Broadcast::RingModified || variant == Broadcast::TwoRingsModified ||
                             variant == Broadcast::LongModified);
  const bool spread = variant == Broadcast::Long || variant == Broadcast::LongModified;
  const bool two_rings = variant == Broadcast::TwoRings || variant == Broadcast::TwoRingsModified;
  const Range members{modified ? 2 : 1, line.processes};

  Route route{.pieces = spread ? members.size() + 1 : ring_pieces};
  if (modified) add_chains(route, {{1, 2}}, me);
  if (spread) {
    if (me == 0 || me >= members.begin) add_spread_and_roll(route, members, me);
  } else {
    add_chains(route, two_rings ? std::vector{members.part(0, 2), members.part(1, 2)} : std::vector{members},
               me);
  }

  for (Round& round : route.rounds) {
    round.send.peer = (round.send.peer + root) % line.processes;
    round.receive.peer = (round.receive.peer + root) % line.processes;
  }
  return route;
}

Route all_gather_route(bool doubling, const Axis& line) {
  Route route{.pieces = line.processes};
  for (int held = 1; held < line.processes;) {
    const int distance = doubling ? held : 1;
    const Range arriving{held, std::min(held + distance, line.processes)};
    route.rounds.push_back({.send = {line.neighbour(-distance), arriving.from(distance)},
                            .receive = {line.neighbour(distance), arriving}});
    held += distance;
  }
  return route;
}

}  // namespace tandem
