#include "engine/scheduler.hpp"

#include <algorithm>
#include <thread>

namespace tandem {
namespace {

constexpr int kOperationsPerTurn = 8;

// In seconds. Sleeping costs a wake-up and delays the answer, so short waits are polled; a sleep is a
// small part of the wait so far.
constexpr double kLongestSpin = 3e-3;
constexpr double kLongestSpinBesideWorker = 150e-6;
constexpr double kShortestSleep = 50e-6;
constexpr double kLongestPollingSleep = 500e-6;
constexpr double kLongestSleep = 0.1;

}  // namespace

Sequence::Sequence(Scheduler& scheduler) : scheduler_(scheduler) { scheduler_.sequences_.push_back(this); }

Sequence::~Sequence() { std::erase(scheduler_.sequences_, this); }

void Sequence::wait(const Event& event) {
  if (event.signal() != nullptr) add([event] { return event.done() ? Poll::Done : Poll::Blocked; });
}

Event Sequence::record() {
  auto flag = std::make_shared<Flag>();
  call([flag] { flag->raise(); });
  return Event(flag);
}

void Sequence::finish() { scheduler_.wait(record()); }

Poll Sequence::advance() {
  Poll news = Poll::Blocked;
  for (int turn = 0; turn < kOperationsPerTurn && !operations_.empty(); ++turn) {
    const Poll poll = operations_.front()();
    if (poll != Poll::Done) return std::max(news, poll);
    operations_.pop_front();
    news = Poll::Advanced;
  }
  return news;
}

Poll Scheduler::advance_sequences() {
  Poll news = Poll::Blocked;
  for (Sequence* sequence : sequences_) news = std::max(news, sequence->advance());
  return news;
}

void Scheduler::wait(const Event& event) {
  const WorkerPool::Driving driving(pool_);
  report(true);
  double last_progress = now();
  while (!event.done()) {
    const Poll news = advance_sequences();
    const bool progressed = news == Poll::Advanced || pool_.help();
    report(progressed);
    if (progressed) {
      last_progress = now();
    } else {
      idle(now() - last_progress, news == Poll::Imminent);
    }
  }
}

void Scheduler::drain() {
  for (Sequence* sequence : sequences_) sequence->finish();
}

void Scheduler::idle(double seconds_idle, bool imminent) {
  // Yielding to a worker would give it a whole time slice, where a sleep ends when it should.
  const bool shares_core = pool_.wants_drivers_core();
  if (shares_core && imminent && seconds_idle < kLongestSpinBesideWorker) return;
  if (!shares_core && seconds_idle < kLongestSpin) {
    std::this_thread::yield();
  } else {
    pool_.rest(polls_ ? std::clamp(seconds_idle / 8, kShortestSleep, kLongestPollingSleep) : kLongestSleep);
  }
}

}  // namespace tandem
