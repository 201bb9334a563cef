#include "machine/draft.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <tuple>

namespace tandem::machine {
namespace {

class Draft {
 public:
  explicit Draft(const Distances& distances)
      : distances_(distances), holders_(distances.front().size()), demand_(holders_.size()) {
    for (int rank = 0; rank < std::ssize(distances); ++rank) {
      const auto& row = distances[rank];
      const auto choices = std::ssize(row) - std::count(row.begin(), row.end(), Distance::Forbidden);
      if (choices == 0) throw std::logic_error("a rank may have nothing of what is dealt");
      for (const auto reach : {Distance::Local, Distance::SamePackage, Distance::Far}) {
        turns_.emplace_back(choices, reach, rank);
      }
      for (std::size_t thing = 0; thing < row.size(); ++thing) {
        demand_[thing] += row[thing] == Distance::Local ? 1 : 0;
      }
    }
    // Ranks with little choice go first, and no rank reaches far while another can still pick near.
    std::sort(turns_.begin(), turns_.end());
  }

  void give_each_one() {
    std::vector<bool> served(distances_.size());
    for (std::size_t sharers = 0; std::ranges::contains(served, false); ++sharers) {
      round(sharers, served);
    }
  }

  void give_the_rest() {
    for (bool taken = true; taken;) {
      std::vector<bool> served(distances_.size());
      taken = round(0, served);
    }
  }

  // Turns leave neighbouring cores with different ranks, which would then share every cache. Among
  // things that no rank can tell apart, the holders can be sorted at no one's cost.
  void sort_holders() {
    std::map<std::vector<Distance>, std::vector<std::size_t>> alike;
    for (std::size_t thing = 0; thing < holders_.size(); ++thing) {
      if (holders_[thing].size() != 1) continue;
      std::vector<Distance> column;
      for (const auto& row : distances_) column.push_back(row[thing]);
      alike[column].push_back(thing);
    }
    for (const auto& [column, things] : alike) {
      std::vector<int> ranks;
      for (const auto thing : things) ranks.push_back(holders_[thing].front());
      std::sort(ranks.begin(), ranks.end());
      for (std::size_t i = 0; i < things.size(); ++i) holders_[things[i]] = {ranks[i]};
    }
  }

  [[nodiscard]] std::vector<std::vector<int>> hands() const {
    std::vector<std::vector<int>> hands(distances_.size());
    for (const auto& [choices, reach, rank] : turns_) {
      for (int thing = 0; thing < std::ssize(holders_); ++thing) {
        const auto& holders = holders_[thing];
        if (distances_[rank][thing] == reach && std::count(holders.begin(), holders.end(), rank) > 0) {
          hands[rank].push_back(thing);
        }
      }
    }
    return hands;
  }

 private:
  // Each rank not yet served takes one thing that has `sharers` holders. True if any did.
  bool round(std::size_t sharers, std::vector<bool>& served) {
    bool taken = false;
    for (const auto& [choices, reach, rank] : turns_) {
      if (served[rank]) continue;
      std::optional<std::size_t> pick;
      for (std::size_t thing = 0; thing < holders_.size(); ++thing) {
        if (holders_[thing].size() != sharers || distances_[rank][thing] != reach) continue;
        if (!pick || demand_[thing] < demand_[*pick]) pick = thing;
      }
      if (!pick) continue;
      holders_[*pick].push_back(rank);
      served[rank] = true;
      taken = true;
    }
    return taken;
  }

  const Distances& distances_;
  std::vector<std::vector<int>> holders_;
  std::vector<int> demand_;  // how many ranks have the thing local: spare things go first
  std::vector<std::tuple<std::ptrdiff_t, Distance, int>> turns_;
};

}  // namespace

std::vector<int> deal_one_each(const Distances& distances) {
  Draft draft(distances);
  draft.give_each_one();
  std::vector<int> things;
  for (const auto& hand : draft.hands()) things.push_back(hand.front());
  return things;
}

std::vector<std::vector<int>> deal_all(const Distances& distances) {
  Draft draft(distances);
  draft.give_each_one();
  draft.give_the_rest();
  draft.sort_holders();
  return draft.hands();
}

}  // namespace tandem::machine
