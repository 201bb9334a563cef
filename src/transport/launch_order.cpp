#include "transport/launch_order.hpp"

#include <algorithm>

namespace tandem {
namespace {

constexpr int kVoteTag = 1;  // a channel's data has tag 0

}  // namespace

void Vote::cast(Index value) {
  mine_ = value;
  MPI_Comm comm = line_.handle();
  if (partner_) {
    check_mpi(MPI_Irecv(&theirs_, 1, MPI_INT64_T, *partner_, kVoteTag, comm, requests_.data()), "MPI_Irecv");
    check_mpi(MPI_Isend(&mine_, 1, MPI_INT64_T, *partner_, kVoteTag, comm, &requests_[1]), "MPI_Isend");
  } else {
    check_mpi(MPI_Iallreduce(&mine_, &theirs_, 1, MPI_INT64_T, MPI_MAX, comm, requests_.data()),
              "MPI_Iallreduce");
  }
}

std::optional<Index> Vote::outcome() {
  int done = 0;
  std::array<MPI_Status, 2> statuses{};
  check_mpi(MPI_Testall(2, requests_.data(), &done, statuses.data()), "MPI_Testall");
  return done != 0 ? std::optional(std::max(mine_, theirs_)) : std::nullopt;
}

LaunchOrder::Entry& LaunchOrder::enter(const Communicator& line, std::optional<int> partner) {
  Entry& entry = entries_.emplace_back(line, partner);
  entry.vote.cast(0);
  return entry;
}

void LaunchOrder::advance() {
  for (Entry& entry : entries_) {
    if (entry.stage == Stage::Gathering && entry.vote.outcome()) {
      // The remainder keeps the proposals of different ranks apart.
      entry.stamp = highest_stamp_ = (highest_stamp_ / ranks_ + 1) * ranks_ + rank_;
      entry.vote.cast(entry.stamp);
      entry.stage = Stage::Proposed;
    }
    if (entry.stage != Stage::Proposed) continue;
    if (const std::optional<Index> stamp = entry.vote.outcome()) {
      entry.stamp = *stamp;
      highest_stamp_ = std::max(highest_stamp_, *stamp);
      entry.stage = Stage::Stamped;
    }
  }
}

bool LaunchOrder::is_next(const Entry& entry) const {
  return entry.stage == Stage::Stamped && std::ranges::none_of(entries_, [&](const Entry& other) {
           return other.stage != Stage::Gathering && other.stamp < entry.stamp;
         });
}

bool LaunchOrder::all_have_launched(Entry& entry) {
  if (entry.stage == Stage::Stamped) {
    entry.vote.cast(0);
    entry.stage = Stage::Launched;
  }
  if (!entry.vote.outcome()) return false;
  entries_.remove_if([&](const Entry& other) { return &other == &entry; });
  return true;
}

}  // namespace tandem
