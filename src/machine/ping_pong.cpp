#include "machine/ping_pong.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <thread>

#include "engine/event.hpp"
#include "grid/narrow.hpp"
#include "transport/mpi_channel.hpp"

namespace tandem::machine {
namespace {

constexpr double kSecondsPerRally = 0.15;
constexpr double kSecondsOfAllTurns = 0.6;

// In doubles. A node's messages together are bounded, so that a slow network does not take minutes.
constexpr Index kLongestMessage = Index{1} << 19;
constexpr Index kMessagesOfNode = Index{1} << 22;
// On a slow link a message stops doubling at this round trip, so that the watchdog's calls get through.
constexpr Index kFirstMessage = Index{1} << 12;
constexpr double kLongRoundTrip = 1;
constexpr double kLongestQuiet = 5 * kLongRoundTrip;

constexpr int kBall = 0;
constexpr int kResult = 1;  ///< the tag that ends a rally; its message is the one-way time

// Spins for about as long as a short message takes, and then lets a partner on the same core run, and the
// monitor look for a hang.
MPI_Status await(MPI_Request& request, Monitor* monitor) {
  constexpr Index kPollsWithoutYield = 200;
  MPI_Status status{};
  int done = 0;
  for (Index polls = 0; done == 0; ++polls) {
    const bool is_late = polls > kPollsWithoutYield;
    if (is_late) std::this_thread::yield();
    check_mpi(MPI_Test(&request, &done, &status), "MPI_Test");
    if (is_late && monitor != nullptr) monitor->poll(done != 0);
  }
  return status;
}

class Rally {
 public:
  Rally(const Communicator& world, const RankPair& pair, Index length)
      : world_(world.handle()),
        monitor_(world.monitor()),
        serves_(world.rank() == pair.first),
        partner_(serves_ ? pair.second : pair.first),
        message_(length) {}

  /// Both ranks call it, and get the seconds that a message of the whole length takes one way.
  double play(double seconds) { return serves_ ? serve(seconds) : answer(); }

 private:
  void send(Index length, int tag) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Isend(message_.data(), narrow(length), MPI_DOUBLE, partner_, tag, world_, &request),
              "MPI_Isend");
    await(request, monitor_);
  }

  MPI_Status receive() {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Irecv(message_.data(), narrow(std::ssize(message_)), MPI_DOUBLE, partner_, MPI_ANY_TAG,
                        world_, &request),
              "MPI_Irecv");
    return await(request, monitor_);
  }

  double serve(double seconds) {
    const Index whole = std::ssize(message_);
    Index length = std::min(whole, kFirstMessage);
    const auto round_trip = [&] {
      send(length, kBall);
      receive();
    };
    round_trip();  // opens the connection
    for (double took = 0; length < whole && took < kLongRoundTrip;) {
      length = std::min(whole, 2 * length);
      const double sent = now();
      round_trip();
      took = now() - sent;
    }
    const double start = now();
    double trips = 0;
    do {
      round_trip();
      ++trips;
    } while (now() - start < seconds);
    message_.front() =
        (now() - start) / (2 * trips) * static_cast<double>(whole) / static_cast<double>(length);
    send(1, kResult);
    return message_.front();
  }

  double answer() {
    for (MPI_Status ball = receive(); ball.MPI_TAG == kBall; ball = receive()) {
      int length = 0;
      check_mpi(MPI_Get_count(&ball, MPI_DOUBLE, &length), "MPI_Get_count");
      send(length, kBall);
    }
    return message_.front();
  }

  MPI_Comm world_;
  Monitor* monitor_;
  bool serves_;
  int partner_;
  std::vector<double> message_;
};

}  // namespace

std::vector<RankPair> pair_ranks(const std::vector<int>& nodes) {
  std::vector<int> by_node(nodes.size());
  std::iota(by_node.begin(), by_node.end(), 0);
  std::ranges::stable_sort(by_node, {}, [&](int rank) { return nodes[rank]; });

  const Index half = std::ssize(nodes) / 2;
  std::vector<RankPair> pairs;
  pairs.reserve(half + 1);
  for (Index i = 0; i < half; ++i) pairs.push_back({.first = by_node[i], .second = by_node[half + i]});
  if (half > 0 && nodes.size() % 2 != 0)
    pairs.push_back({.first = by_node.back(), .second = by_node.front(), .spare = true});

  std::set<std::pair<int, Index>> busy;  // node and turn
  for (RankPair& pair : pairs) {
    const int here = nodes[pair.first];
    const int there = nodes[pair.second];
    while (busy.contains({here, pair.turn}) || busy.contains({there, pair.turn})) ++pair.turn;
    busy.insert({{here, pair.turn}, {there, pair.turn}});
  }
  return pairs;
}

void measure_mpi(const Communicator& world, const Site& site, RankCheckup& checkup) {
  if (site.gpu) checkup.cuda_aware_mpi = mpi_is_cuda_aware();
  std::vector<int> nodes;
  for (const std::string& node : world.gather(std::to_string(site.node), std::nullopt))
    nodes.push_back(std::stoi(node));
  std::vector<RankPair> pairs = pair_ranks(nodes);
  if (pairs.empty()) return;
  world.enter_phase("the network trial", kLongestQuiet);

  const Index turns = std::ranges::max(pairs, {}, &RankPair::turn).turn + 1;
  const Index length =
      std::min(kLongestMessage, kMessagesOfNode / world.reduce(site.ranks_on_node, Reduction::Max));
  const int rank = world.rank();
  std::erase_if(pairs, [&](const RankPair& pair) { return pair.first != rank && pair.second != rank; });
  const RankPair& own = pairs.front();
  checkup.partner = own.first == rank ? own.second : own.first;
  checkup.partner_on_node = nodes[own.first] == nodes[own.second];

  const auto play = [&](const RankPair& pair, double seconds, std::optional<double> Figure::* when) {
    const double latency = Rally(world, pair, 1).play(seconds);
    const double transfer = Rally(world, pair, length).play(seconds);
    if (&pair != &own) return;
    checkup.mpi_latency.*when = 1e6 * latency;
    checkup.mpi_bandwidth.*when = 1e-9 * static_cast<double>(length * sizeof(double)) / transfer;
  };
  world.barrier();
  if (!own.spare) play(own, kSecondsPerRally, &Figure::together);
  const double seconds = std::min(kSecondsPerRally, kSecondsOfAllTurns / static_cast<double>(turns));
  for (Index turn = 0; turn < turns; ++turn) {
    world.barrier();
    for (const RankPair& pair : pairs) {
      if (pair.turn == turn) play(pair, seconds, &Figure::alone);
    }
  }
}

}  // namespace tandem::machine
