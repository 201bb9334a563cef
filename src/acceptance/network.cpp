#include "acceptance/network.hpp"

#include <algorithm>
#include <map>

#include "engine/event.hpp"
#include "grid/narrow.hpp"

namespace tandem::acceptance {
namespace {

constexpr int kMostTurns = 4;
constexpr Index kLongestMessage = Index{16} << 20;
constexpr Index kMessagesOfNode = Index{128} << 20;

// The best of several short samples is what the link can do, whatever else happened meanwhile.
constexpr double kSecondsPerSample = 0.05;
constexpr double kSecondsPerDirection = 0.4;

/// The ranks of two nodes, the first node's first. As many on each side as both have make up lanes.
class Pair {
 public:
  Pair(const Communicator& ranks, int first_size)
      : ranks_(ranks),
        first_size_(first_size),
        lanes_(std::min(first_size, ranks.size() - first_size)),
        message_(std::min(kLongestMessage, kMessagesOfNode / lanes_), 'x') {}

  double bytes_per_second(bool from_first) {
    double spent = send(from_first, 1);  // opens the connections
    double best = 0;
    for (Index messages = 1; best == 0 || spent < kSecondsPerDirection;) {
      const double seconds = send(from_first, messages);
      spent += seconds;
      best = std::max(best, static_cast<double>(lanes_ * messages * std::ssize(message_)) / seconds);
      if (seconds < kSecondsPerSample) messages *= 2;
    }
    return best;
  }

 private:
  // All ranks get the slowest one's seconds.
  double send(bool from_first, Index messages) {
    const int lane = ranks_.rank() < first_size_ ? ranks_.rank() : ranks_.rank() - first_size_;
    const int from = from_first ? lane : first_size_ + lane;
    const int to = from_first ? first_size_ + lane : lane;
    ranks_.barrier();
    const double start = now();
    for (Index i = 0; lane < lanes_ && i < messages; ++i)
      message_ = ranks_.pass(std::move(message_), from, to);
    std::array seconds{now() - start};
    ranks_.reduce(seconds, Reduction::Max);
    return seconds.front();
  }

  const Communicator& ranks_;
  int first_size_;
  int lanes_;
  std::string message_;
};

}  // namespace

std::vector<int> turns_for(int nodes) {
  if (nodes == 2) return {1};
  std::vector<int> turns(std::min(nodes, kMostTurns));
  for (Index i = 0; i < std::ssize(turns); ++i) turns[i] = narrow(i * nodes / std::ssize(turns));
  return turns;
}

std::vector<int> number_nodes(const std::vector<RankInfo>& ranks) {
  std::map<int, int> numbers;
  std::vector<int> nodes;
  nodes.reserve(ranks.size());
  for (const RankInfo& rank : ranks)
    nodes.push_back(numbers.try_emplace(rank.node, narrow(std::ssize(numbers))).first->second);
  return nodes;
}

std::optional<Link> measure_link(const Crew& crew, const std::vector<int>& node_of_rank, int turn) {
  const int node = node_of_rank[crew.ranks.rank()];
  const int partner = partner_of(node, std::ranges::max(node_of_rank) + 1, turn);
  const int first = std::min(node, partner);
  const Communicator ranks = crew.ranks.split(first, node == first ? 0 : 1);
  if (partner == node) return std::nullopt;

  const int first_size = narrow(std::ranges::count(node_of_rank, first));
  Pair pair(ranks, first_size);
  const double there = pair.bytes_per_second(true);
  const double back = pair.bytes_per_second(false);
  const Index second = ranks.reduce(ranks.rank() == first_size ? crew.launch_rank : 0, Reduction::Max);
  if (ranks.rank() != 0) return std::nullopt;
  return Link{crew.launch_rank, narrow(second), 1e-9 * std::min(there, back)};
}

}  // namespace tandem::acceptance
