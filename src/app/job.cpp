#include "app/job.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <thread>

#include "campaign/run_sweep.hpp"
#include "formats/input_error.hpp"
#include "formats/netlib_text.hpp"
#include "machine/agreement.hpp"
#include "machine/site.hpp"

namespace tandem {
namespace {

using namespace std::chrono_literals;

constexpr double kClaimSeconds = 0.1;  ///< ample for an empty message to arrive
constexpr auto kAbortTime = 10s;       ///< ample for another rank's MPI_Abort to end this one
constexpr auto kTimeForLastWords = 1s;
constexpr double kStartUpSeconds = 120;  ///< a GPU's driver may have to be loaded first

}  // namespace

void print_error(std::string_view message) {
  std::cerr << added_line(fmt::format("xhpl: error: {}", message));
}

// The first collectives are the connectivity check: the watchdog is on before them.
Job::Job(double stall_seconds)
    : watchdog_(
          MPI_COMM_WORLD, stall_seconds, [this](const Stall& stall) { end_stalled(stall); },
          [this] {
            if (signals_) signals_->obey();
          }),
      world_(MPI_COMM_WORLD, &watchdog_),
      failures_(world_.duplicate()) {
  hosts_ = world_.gather(machine::host_name(), std::nullopt);
  watchdog_.enter("the start-up", kStartUpSeconds);
}

void Job::interruptible(const std::function<void()>& action,
                        const std::function<void(std::string_view)>& last_words, int speaker) const {
  // A launcher kills the job when any rank ends, so the others leave that one a moment to speak.
  signals_.emplace([&](std::string_view name) {
    world_.rank() == speaker ? last_words(name) : std::this_thread::sleep_for(kTimeForLastWords);
  });
  const std::unique_ptr<const Job, void (*)(const Job*)> until_return(
      this, [](const Job* job) { job->signals_.reset(); });
  action();
  signals_.value().obey();
}

void Job::on_root(const std::function<void()>& action) const {
  std::string error;
  try {
    if (is_root()) action();
  } catch (const InputError& failure) {
    error = failure.what();
  } catch (const std::exception& failure) {
    error = machine::locate(0, failure.what());
  }
  error = world_.broadcast(error, 0);
  if (!error.empty()) throw InputError(error);
}

void Job::guard(const std::function<void()>& action) const {
  try {
    action();
  } catch (const InputError&) {
    throw;
  } catch (const machine::SiteError&) {
    throw;
  } catch (const std::exception& failure) {
    abort(failure.what());
  }
}

void Job::abort(std::string_view cause) const {
  if (!wins_the_word()) std::this_thread::sleep_for(kAbortTime);
  print_error(machine::locate(world_.rank(), cause));
  end_all_ranks();
}

void Job::end_stalled(const Stall& stall) const {
  print_error(describe_stall(stall, hosts_));
  // The files and MPI belong to the blocked thread. The launcher ends the other ranks.
  if (stall.is_blocked) std::_Exit(static_cast<int>(ExitCode::BadInputOrEnvironment));
  try {
    if (signals_) signals_->speak("a stall");
  } catch (const std::exception& failure) {
    print_error(failure.what());
  }
  end_all_ranks();
}

void Job::end_all_ranks() {
  constexpr int kStatus = static_cast<int>(ExitCode::BadInputOrEnvironment);
  int ranks = 0;
  if (MPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS || ranks > 1) MPI_Abort(MPI_COMM_WORLD, kStatus);
  std::_Exit(kStatus);
}

// One fault often strikes many ranks, and one message is enough. The healthy ranks take no part, so no
// collective can choose who speaks: a failing rank claims the word unless it has heard a claim, and of claims
// that cross, the lowest rank's wins. Higher ranks wait longer first, so that few ever send.
bool Job::wins_the_word() const {
  const int rank = world_.rank();
  if (world_.size() == 1) return true;
  if (hears_rank_below(world_.size(), kClaimSeconds * std::log10(1 + rank))) return false;
  for (int other = 0; other < world_.size(); ++other) {
    if (other == rank) continue;
    MPI_Request request = MPI_REQUEST_NULL;
    if (MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, failures_.handle(), &request) != MPI_SUCCESS) return true;
    if (MPI_Request_free(&request) != MPI_SUCCESS) return true;
  }
  return !hears_rank_below(rank, kClaimSeconds);
}

bool Job::hears_rank_below(int limit, double seconds) const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  do {
    int arrived = 0;
    MPI_Message claim = MPI_MESSAGE_NULL;
    MPI_Status status{};
    // If MPI itself has failed, two messages are better than none.
    if (MPI_Improbe(MPI_ANY_SOURCE, 0, failures_.handle(), &arrived, &claim, &status) != MPI_SUCCESS)
      return false;
    if (arrived != 0 && status.MPI_SOURCE < limit) return true;
    std::this_thread::sleep_for(1ms);
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace tandem
