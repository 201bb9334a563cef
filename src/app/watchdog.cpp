#include "app/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/event.hpp"
#include "formats/quantities.hpp"
#include "grid/communicator.hpp"
#include "machine/text.hpp"

namespace tandem {
namespace {

constexpr double kLookSeconds = 0.02;

// As parts of the time limit.
constexpr double kSuspicion = 0.5;
constexpr double kTimeToAnswer = 0.2;
constexpr double kCallInterval = 0.05;
// A longer gap between two looks means that this process did not run, as when the job is suspended.
constexpr double kLongestTick = 0.04;

// Messages are empty, so that none needs a buffer kept. An answer's tag is kAnswer plus the time since its
// sender's last progress, in hundredths of the limit.
constexpr int kCall = 0;
constexpr int kJudged = 1;
constexpr int kUnreached = 2;  // plus the sender's number for the partner that does not answer it
constexpr int kAnswer = 64;
constexpr double kLongestTold = 200;

constexpr Index kHostsNamed = 8;

// The ranks 1, 2, 4, ... places on: few, and among them those that collectives talk to.
std::vector<int> partners_of(int rank, int ranks) {
  std::vector<int> partners;
  for (int distance = 1; distance < ranks; distance *= 2) partners.push_back((rank + distance) % ranks);
  return partners;
}

std::string name_ranks(const std::vector<int>& ranks, const std::vector<std::string>& hosts) {
  std::map<std::string, std::vector<int>> by_host;
  for (const int rank : ranks) by_host[hosts.empty() ? "" : " on " + hosts.at(rank)].push_back(rank);
  std::vector<std::string> parts;
  for (const auto& [place, there] : by_host) {
    if (std::ssize(parts) == kHostsNamed) {
      parts.push_back("ranks on " + show_count(std::ssize(by_host) - kHostsNamed, "more host"));
      break;
    }
    parts.push_back(
        fmt::format("rank{} {}{}", there.size() == 1 ? "" : "s", machine::format_list(there), place));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

std::string describe_stall(const Stall& stall, const std::vector<std::string>& hosts) {
  const std::string caller = name_ranks({stall.caller}, hosts);
  std::string finding = fmt::format("{} did not answer {}", name_ranks(stall.silent, hosts), caller);
  if (stall.is_blocked) {
    finding = caller + " waits inside MPI for a rank that has stopped or is cut off";
  } else if (stall.silent.empty()) {
    finding = fmt::format("every rank answers {}, so a GPU or its link is likely stuck", caller);
  }
  return fmt::format("no progress for {} in {}: {} ({})", show_duration(stall.seconds), stall.phase, finding,
                     stall.was_extended ? "this phase's least limit; --stall-timeout can raise it"
                                        : "--stall-timeout sets the time");
}

Watchdog::Watchdog(MPI_Comm ranks, double timeout, std::function<void(const Stall&)> on_stall,
                   std::function<void()> on_look)
    : comm_(ranks),
      timeout_(timeout),
      on_stall_(std::move(on_stall)),
      on_look_(std::move(on_look)),
      phase_("the connectivity check"),
      limit_(timeout),
      last_look_(now()) {
  check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(comm_, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(comm_, &size_), "MPI_Comm_size");
}

void Watchdog::enter(std::string_view phase, double quiet_seconds) {
  phase_ = phase;
  limit_ = std::max(timeout_, quiet_seconds);
  progressed_ = true;
}

void Watchdog::poll(bool progressed) {
  progressed_ = progressed_ || progressed;
  const double time = now();
  if (time - last_look_ < kLookSeconds) return;
  clock_ += std::min(time - std::exchange(last_look_, time), kLongestTick * limit_);
  if (std::exchange(progressed_, false)) own_progress_ = clock_;
  on_look_();
  if (timeout_ == 0) return;
  read_messages();
  if (!judged_) investigate();
}

// Higher ranks wait longer, since the first to end takes the job with it and one message is enough.
void Watchdog::block_in(const std::function<void()>& call) {
  if (timeout_ == 0) return call();
  const double patience = limit_ + std::log2(1 + rank_);
  const std::jthread timer([&](const std::stop_token& returned) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    // Counting the ticks leaves out any time in which the process is suspended.
    for (auto ticks = std::llround(patience / kLookSeconds); ticks > 0; --ticks) {
      sleeper.wait_for(lock, returned, std::chrono::duration<double>(kLookSeconds), [] { return false; });
      if (returned.stop_requested()) return;
    }
    Stall stall = stall_of(patience);
    stall.is_blocked = true;
    on_stall_(stall);
  });
  call();
}

Stall Watchdog::stall_of(double seconds) const {
  return {.phase = phase_, .seconds = seconds, .was_extended = limit_ > timeout_, .caller = rank_};
}

void Watchdog::read_messages() {
  for (;;) {
    int arrived = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status{};
    check_mpi(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &arrived, &message, &status), "MPI_Improbe");
    if (arrived == 0) return;
    check_mpi(MPI_Mrecv(nullptr, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE), "MPI_Mrecv");
    if (status.MPI_TAG == kJudged) {
      judged_ = true;
    } else if (status.MPI_TAG == kCall) {
      const double quiet = std::min(kLongestTold, 100 * (clock_ - own_progress_) / limit_);
      send(status.MPI_SOURCE, kAnswer + static_cast<int>(quiet));
      report_partners(status.MPI_SOURCE);
    } else if (status.MPI_TAG < kAnswer) {
      const int partner = partners_of(status.MPI_SOURCE, size_).at(status.MPI_TAG - kUnreached);
      complaint_ = {.caller = status.MPI_SOURCE, .silent = {partner}};
    } else {
      last_answers_[status.MPI_SOURCE] = clock_;
      others_progress_ = std::max(others_progress_, clock_ - (status.MPI_TAG - kAnswer) * limit_ / 100);
    }
  }
}

void Watchdog::report_partners(int to) const {
  if (clock_ - asking_since_.value_or(clock_) < kTimeToAnswer * limit_) return;
  int tag = kUnreached;
  for (const int partner : partners_of(rank_, size_)) {
    if (!has_answered(partner)) send(to, tag);
    ++tag;
  }
}

// A rank that cannot be sent to is one that does not answer, and is reported as such.
void Watchdog::send(int rank, int tag) const {
  MPI_Request request = MPI_REQUEST_NULL;
  if (MPI_Isend(nullptr, 0, MPI_BYTE, rank, tag, comm_, &request) == MPI_SUCCESS)
    check_mpi(MPI_Request_free(&request), "MPI_Request_free");
}

bool Watchdog::has_answered(int rank) const {
  const auto answer = last_answers_.find(rank);
  return answer != last_answers_.end() && clock_ - answer->second < kTimeToAnswer * limit_;
}

// The lower rank to leave the matter to: one that answers or, to begin with, the next one down.
std::optional<int> Watchdog::senior() const {
  for (const auto& [rank, time] : last_answers_) {
    if (rank < rank_ && has_answered(rank)) return rank;
  }
  const bool just_begun = clock_ - asking_since_.value_or(clock_) < kTimeToAnswer * limit_;
  return rank_ > 0 && just_begun ? std::optional(rank_ - 1) : std::nullopt;
}

void Watchdog::investigate() {
  const double stalled = clock_ - std::max(own_progress_, others_progress_);
  if (stalled < kSuspicion * limit_) {
    asking_since_ = calling_all_since_ = std::nullopt;
    last_answers_.clear();
    complaint_.reset();
    return;
  }
  asking_since_ = asking_since_.value_or(clock_);
  const std::optional<int> lower = senior();
  calling_all_since_ = lower ? std::nullopt : std::optional(calling_all_since_.value_or(clock_));

  if (clock_ >= next_call_) {
    next_call_ = clock_ + kCallInterval * limit_;
    for (int rank = lower.value_or(0); rank <= lower.value_or(size_ - 1); ++rank) {
      if (rank != rank_) send(rank, kCall);
    }
    for (const int partner : partners_of(rank_, size_)) send(partner, kCall);
  }
  if (stalled < limit_ || clock_ - calling_all_since_.value_or(clock_) < kTimeToAnswer * limit_) return;

  Stall stall = stall_of(stalled);
  for (int rank = 0; rank < size_; ++rank) {
    if (rank == rank_) continue;
    if (!has_answered(rank)) stall.silent.push_back(rank);
    // Ending a job takes a while, in which the others would find this rank silent and speak up too.
    send(rank, kJudged);
  }
  if (stall.silent.empty() && complaint_) {
    stall.caller = complaint_->caller;
    stall.silent = complaint_->silent;
  }
  on_stall_(stall);
}

}  // namespace tandem
