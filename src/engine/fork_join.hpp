// Parallel work that is over in microseconds, such as one column of a leaf. It takes no lock.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "tandem/index.hpp"

namespace tandem {

/// The driver opens the parts and works on them with whichever threads are looking, so it never waits
/// for one to come.
class ForkJoin {
 public:
  explicit ForkJoin(Index most_parts) : parts_(most_parts) {}

  [[nodiscard]] Index most_parts() const { return std::ssize(parts_); }

  /// For the driver, whose own part is 0. `work` must not throw.
  void run(Index count, const std::function<void(Index)>& work) {
    work_ = &work;
    unfinished_ = count;
    for (Index part = count - 1; part >= 0; --part) parts_[part].open.store(true, std::memory_order_release);
    help(0);
    while (unfinished_ > 0) std::this_thread::yield();
  }

  /// If part `mine` is open, does it, and then any that no other thread has come for. A thread keeps to
  /// its own part because those rows are in its cache.
  bool help(Index mine) {
    const bool started = take(mine);
    if (!started && mine > 0) return false;
    for (Index i = 1; i < most_parts() && unfinished_ > 0; ++i) take((mine + i) % most_parts());
    return true;
  }

 private:
  struct alignas(128) Part {
    std::atomic<bool> open = false;
  };

  bool take(Index part) {
    std::atomic<bool>& open = parts_[part].open;
    if (!open.load(std::memory_order_relaxed) || !open.exchange(false)) return false;
    (*work_)(part);
    --unfinished_;
    return true;
  }

  std::vector<Part> parts_;
  const std::function<void(Index)>* work_ = nullptr;
  alignas(128) std::atomic<Index> unfinished_ = 0;
};

}  // namespace tandem
