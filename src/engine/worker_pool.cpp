#include "engine/worker_pool.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "engine/event.hpp"

namespace tandem {
namespace {

// Within a panel the next job comes in microseconds, sooner than a sleeping thread wakes.
constexpr double kSpinSeconds = 200e-6;
// How long threads wait for a leaf's next column. Beside a GPU they also wait for the next leaf: the
// whole GPU may be waiting for the panel, and their own tiles are worth little.
constexpr double kReserveOnCpu = 30e-6;
constexpr double kReserveBesideGpu = 2e-3;

}  // namespace

TileJob::TileJob(Priority priority, Index tiles, std::function<void(Index)> run)
    : priority_(priority), run_(std::move(run)), open_{0, tiles}, unfinished_(tiles) {}

bool TileJob::finished() const {
  if (unfinished_ > 0) return false;
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

WorkerPool::WorkerPool(const Resources& resources)
    : threads_(resources.threads),
      driver_has_core_(resources.driver_has_core),
      fork_join_(threads_ + (driver_has_core_ ? 1 : 0)) {
  try {
    std::vector<std::future<void>> bindings;
    for (int worker = 0; worker < threads_; ++worker) {
      std::packaged_task<void()> bind([bind_thread = resources.bind_thread, worker] {
        if (bind_thread) bind_thread(worker);
      });
      bindings.push_back(bind.get_future());
      workers_.emplace_back([this, worker, bind = std::move(bind)]() mutable {
        bind();
        work(driver_has_core_ ? worker + 1 : worker);  // part 0 goes with the driver's core
      });
    }
    for (auto& binding : bindings) binding.get();
  } catch (...) {
    stop();
    throw;
  }
}

WorkerPool::~WorkerPool() { stop(); }

void WorkerPool::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  tiles_posted_.notify_all();
  driver_asleep_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void WorkerPool::submit(const std::shared_ptr<TileJob>& job) {
  {
    const Lock lock(mutex_);
    const auto later = std::find_if(open_jobs_.begin(), open_jobs_.end(),
                                    [&](const auto& other) { return other->priority_ > job->priority_; });
    open_jobs_.insert(later, job);
    publish_open_jobs();
  }
  tiles_posted_.notify_all();
}

void WorkerPool::publish_open_jobs() {
  has_open_jobs_ = !open_jobs_.empty();
  has_panel_job_ = !open_jobs_.empty() && open_jobs_.front()->priority_ == Priority::Panel;
}

void WorkerPool::fork_join(Index parts, const std::function<void(Index)>& work) {
  if (parts == 1) return work(0);
  const bool awake = is_reserved(parts - 1);
  reserved_parts_ = parts;
  reserved_until_ = HUGE_VAL;
  if (!awake) {
    const Lock lock(mutex_);
    tiles_posted_.notify_all();
  }
  fork_join_.run(parts, work);
  reserved_until_ = now() + (driver_has_core_ ? kReserveBesideGpu : kReserveOnCpu);
}

bool WorkerPool::is_reserved(Index part) const { return part < reserved_parts_ && now() < reserved_until_; }

void WorkerPool::share_drivers_core() {
  Lock lock(mutex_);
  for (;;) {
    driver_asleep_.wait(lock, [&] { return stopping_ || (!driver_awake_ && !open_jobs_.empty()); });
    if (stopping_) return;
    first_worker_busy_ = true;
    run_tile(lock, Take::Last);
    first_worker_busy_ = false;
  }
}

void WorkerPool::work(Index part) {
  if (part == 0) return share_drivers_core();
  for (;;) {
    spin(part);
    Lock lock(mutex_);
    tiles_posted_.wait(lock, [&] { return stopping_ || !open_jobs_.empty() || is_reserved(part); });
    if (stopping_) return;
    if (has_panel_job_ || (has_open_jobs_ && !is_reserved(part))) run_tile(lock);
  }
}

void WorkerPool::spin(Index part) {
  const double give_up = now() + kSpinSeconds;
  while (!has_panel_job_ && (is_reserved(part) || (!has_open_jobs_ && now() < give_up))) {
    if (!fork_join_.help(part)) std::this_thread::yield();
  }
}

void WorkerPool::run_tile(Lock& lock, Take take) {
  const std::shared_ptr<TileJob> job = open_jobs_.front();
  const Index tile = take == Take::First ? job->open_.begin++ : --job->open_.end;
  if (job->open_.empty()) {
    open_jobs_.erase(open_jobs_.begin());
    publish_open_jobs();
  }

  ++running_tiles_;
  lock.unlock();
  std::exception_ptr failure;
  try {
    job->run_(tile);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  --running_tiles_;

  if (failure) job->failure_ = failure;
  if (--job->unfinished_ == 0) {
    unseen_end_ = true;
    job_ended_.notify_one();
  }
}

bool WorkerPool::help() {
  if (!has_open_jobs_) return false;
  Lock lock(mutex_);
  // With a core of its own the driver has a GPU to feed, and helps with the panel only.
  const Priority least = driver_has_core_ ? Priority::Panel : Priority::Prepare;
  if (open_jobs_.empty() || open_jobs_.front()->priority_ > least) return false;
  run_tile(lock);
  return true;
}

bool WorkerPool::wants_drivers_core() const {
  return !driver_has_core_ && (has_open_jobs_ || first_worker_busy_);
}

void WorkerPool::rest(double seconds) {
  Lock lock(mutex_);
  if (!unseen_end_) {
    driver_awake_ = false;
    if (!open_jobs_.empty()) driver_asleep_.notify_one();
    job_ended_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return unseen_end_; });
    driver_awake_ = true;
  }
  unseen_end_ = false;
}

void WorkerPool::set_driver_awake(bool awake) {
  const Lock lock(mutex_);
  driver_awake_ = awake;
  if (!awake && !open_jobs_.empty()) driver_asleep_.notify_one();
}

}  // namespace tandem
