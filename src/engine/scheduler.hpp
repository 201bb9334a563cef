// How work is ordered. The algorithm puts operations into sequences and links those with events; one
// thread, the driver, starts each operation when its turn comes. Nothing runs until the driver waits.
// No operation ever blocks, so every MPI transfer keeps moving, and the GPU is never handed work that
// waits for the host.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "engine/event.hpp"
#include "engine/worker_pool.hpp"

namespace tandem {

/// What an operation says when the driver looks at it, from the least news to the most.
enum class Poll {
  Blocked,
  Imminent,  ///< blocked on something brief that the whole job waits for: do not sleep
  Advanced,
  Done,
};

class Scheduler;

/// Operations that take effect in the order in which they were added.
class Sequence {
 public:
  explicit Sequence(Scheduler& scheduler);
  virtual ~Sequence();
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;

  /// Later operations start after `event`.
  virtual void wait(const Event& event);
  /// Happens when all earlier operations have ended.
  [[nodiscard]] virtual Event record();
  /// Like record(), and knows its time.
  [[nodiscard]] virtual Event stamp() { return record(); }

  /// Later operations start after all that `other` holds now.
  void follow(Sequence& other) {
    if (&other != this) wait(other.record());
  }
  /// Drives all sequences until this one is through.
  void finish();

  /// The driver calls `operation` until it is Done.
  void add(std::function<Poll()> operation) { operations_.push_back(std::move(operation)); }
  /// The driver calls `action` once. It must be brief.
  template <class Action>
  void call(Action action) {
    add([action = std::move(action)]() mutable {
      action();
      return Poll::Done;
    });
  }

  /// For the scheduler: starts what can start. Never says Done.
  Poll advance();

  /// What a trace calls it: a literal.
  void set_name(const char* name) { name_ = name; }
  [[nodiscard]] const char* name() const { return name_; }

 protected:
  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }

 private:
  const char* name_ = "";
  Scheduler& scheduler_;
  std::deque<std::function<Poll()>> operations_;
};

class Scheduler {
 public:
  /// `polls` says that there is a GPU or a network, which do not wake the driver as the pool does.
  Scheduler(WorkerPool& pool, bool polls) : pool_(pool), polls_(polls) {}
  virtual ~Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Drives all sequences until `event` has happened.
  void wait(const Event& event);

  /// Drives all sequences until they are through.
  void drain();

  void set_monitor(Monitor* monitor) { monitor_ = monitor; }
  /// Tells the monitor of one turn of a wait.
  void report(bool progressed) const {
    if (monitor_ != nullptr) monitor_->poll(progressed || pool_.is_busy());
  }

 protected:
  /// Gives every sequence a turn. The tests override it to try the orders that the events allow.
  virtual Poll advance_sequences();
  [[nodiscard]] const std::vector<Sequence*>& sequences() const { return sequences_; }

 private:
  friend class Sequence;
  void idle(double seconds_idle, bool imminent);

  WorkerPool& pool_;
  bool polls_;
  Monitor* monitor_ = nullptr;
  std::vector<Sequence*> sequences_;
};

}  // namespace tandem
