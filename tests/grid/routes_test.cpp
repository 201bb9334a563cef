#include "grid/routes.hpp"

#include <set>

#include "support/catch.hpp"

namespace tandem {
namespace {

constexpr Index kNothing = -1;

struct Process {
  Route route;
  std::vector<Index> pieces;
  std::size_t next = 0;
  std::set<int> sent_to;

  Round* round() { return next < route.rounds.size() ? &route.rounds[next] : nullptr; }
};

// A piece moves only while both ends are in the matching round: nothing is buffered.
bool meet(std::vector<Process>& processes, int from) {
  Process& sender = processes[from];
  if (sender.round() == nullptr) return false;
  Hop& out = sender.round()->send;
  if (out.pieces.empty()) {
    const bool ended = sender.round()->receive.pieces.empty();
    sender.next += ended ? 1 : 0;
    return ended;
  }
  Process& receiver = processes[out.peer];
  if (receiver.round() == nullptr) return false;
  Hop& in = receiver.round()->receive;
  if (in.pieces.empty() || in.peer != from) return false;
  REQUIRE(in.pieces.size() == out.pieces.size());
  std::copy_n(&sender.pieces[out.pieces.begin], out.pieces.size(), &receiver.pieces[in.pieces.begin]);
  sender.sent_to.insert(out.peer);
  in.pieces = out.pieces = {};
  return true;
}

void run_to_the_end(std::vector<Process>& processes) {
  for (bool moved = true; moved;) {
    moved = false;
    for (int from = 0; from < std::ssize(processes); ++from) moved |= meet(processes, from);
  }
  for (Process& process : processes) REQUIRE(process.round() == nullptr);
}

std::vector<Process> broadcast(Broadcast variant, int count, int root) {
  std::vector<Process> processes(count);
  for (int me = 0; me < count; ++me) {
    processes[me].route = broadcast_route(variant, {1, count, me}, root, 3);
    for (Index i = 0; i < processes[me].route.pieces; ++i)
      processes[me].pieces.push_back(me == root ? i : kNothing);
  }
  run_to_the_end(processes);
  return processes;
}

}  // namespace

TEST_CASE("Every broadcast reaches every process without buffering", "[unit]") {
  for (int code = 0; code < 6; ++code) {
    for (int count = 1; count <= 11; ++count) {
      for (int root = 0; root < count; ++root) {
        const std::vector<Process> processes = broadcast(static_cast<Broadcast>(code), count, root);
        for (const Process& process : processes) REQUIRE(process.pieces == processes[root].pieces);
      }
    }
  }
}

TEST_CASE("The broadcasts take different ways, and the modified ones spare the next process", "[unit]") {
  using Peers = std::set<int>;
  const std::vector<std::tuple<Broadcast, Peers, Peers>> cases{
      {Broadcast::Ring, {1}, {2}},        {Broadcast::RingModified, {1, 2}, {}},
      {Broadcast::TwoRings, {1, 5}, {2}}, {Broadcast::TwoRingsModified, {1, 2, 5}, {}},
      {Broadcast::Long, {1, 2, 4}, {2}},  {Broadcast::LongModified, {1, 2, 3, 5}, {}}};
  for (const auto& [variant, from_root, from_next] : cases) {
    const std::vector<Process> processes = broadcast(variant, 8, 0);
    CHECK(processes[0].sent_to == from_root);
    CHECK(processes[1].sent_to == from_next);
  }
}

TEST_CASE("Both gathers give every process every piece", "[unit]") {
  for (const bool doubling : {false, true}) {
    for (int count = 1; count <= 11; ++count) {
      std::vector<Process> processes(count);
      for (int me = 0; me < count; ++me) {
        processes[me].route = all_gather_route(doubling, {1, count, me});
        processes[me].pieces.assign(count, kNothing);
        processes[me].pieces[0] = me;
      }
      run_to_the_end(processes);
      for (int me = 0; me < count; ++me) {
        for (int i = 0; i < count; ++i) REQUIRE(processes[me].pieces[i] == (me + i) % count);
      }
    }
  }
  CHECK(all_gather_route(true, {1, 11, 0}).rounds.size() == 4);
  CHECK(all_gather_route(false, {1, 11, 0}).rounds.size() == 10);
}

}  // namespace tandem
