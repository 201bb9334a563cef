#include "engine/worker_pool.hpp"

#include <algorithm>
#include <future>

#include "engine/event.hpp"

namespace tandem {
namespace {

// Within a panel the next job comes in microseconds, sooner than a sleeping thread wakes.
constexpr double kSpinSeconds = 200e-6;

}  // namespace

TileJob::TileJob(Priority priority, Index tiles, std::function<void(Index)> run)
    : priority_(priority), run_(std::move(run)), taken_(tiles), untaken_(tiles), unfinished_(tiles) {}

bool TileJob::finished() const {
  if (unfinished_ > 0) return false;
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

WorkerPool::WorkerPool(const Resources& resources)
    : threads_(resources.threads), driver_has_core_(resources.driver_has_core) {
  try {
    std::vector<std::future<void>> bindings;
    for (int worker = 0; worker < threads_; ++worker) {
      std::packaged_task<void()> bind([bind_thread = resources.bind_thread, worker] {
        if (bind_thread) bind_thread(worker);
      });
      bindings.push_back(bind.get_future());
      workers_.emplace_back([this, worker, bind = std::move(bind)]() mutable {
        bind();
        work(worker);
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
    has_open_jobs_ = true;
  }
  tiles_posted_.notify_all();
}

void WorkerPool::work(int worker) {
  const bool shares_core = worker == 0 && !driver_has_core_;
  Lock lock(mutex_);
  for (await_tiles(lock, shares_core); !stopping_; await_tiles(lock, shares_core)) {
    if (shares_core) first_worker_busy_ = true;
    run_tile(lock, worker);
    if (shares_core) first_worker_busy_ = false;
  }
}

void WorkerPool::await_tiles(Lock& lock, bool shares_core) {
  if (shares_core) {
    driver_asleep_.wait(lock, [&] { return stopping_ || (!driver_awake_ && !open_jobs_.empty()); });
    return;
  }
  for (const double give_up = now() + kSpinSeconds; open_jobs_.empty() && now() < give_up;) {
    lock.unlock();
    while (!has_open_jobs_ && now() < give_up) std::this_thread::yield();
    lock.lock();
  }
  tiles_posted_.wait(lock, [&] { return stopping_ || !open_jobs_.empty(); });
}

void WorkerPool::run_tile(Lock& lock, int thread) {
  const std::shared_ptr<TileJob> job = open_jobs_.front();
  // A thread prefers the tile with its own number: in a leaf, those rows are in its cache.
  std::vector<bool>& taken = job->taken_;
  const Index tile = thread < std::ssize(taken) && !taken[thread]
                         ? thread
                         : std::find(taken.begin(), taken.end(), false) - taken.begin();
  taken[tile] = true;
  if (--job->untaken_ == 0) {
    open_jobs_.erase(open_jobs_.begin());
    has_open_jobs_ = !open_jobs_.empty();
  }

  lock.unlock();
  std::exception_ptr failure;
  try {
    job->run_(tile);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();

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
  run_tile(lock, driver_has_core_ ? threads_ : 0);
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
