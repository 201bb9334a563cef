// The rank's compute threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/fork_join.hpp"
#include "engine/host_kernels.hpp"
#include "grid/range.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

/// From the most urgent. Work that has started is never interrupted, on the host or on a GPU.
enum class Priority {
  Panel,    ///< what the next panel waits for
  Prepare,  ///< what the next trailing update waits for
  Stream,   ///< updates that keep the link to the host busy
  Bulk,
};

/// Independent tiles of work. Any thread may take any tile, so no job waits for a thread to come.
class TileJob {
 public:
  TileJob(Priority priority, Index tiles, std::function<void(Index)> run);

  /// Throws what a tile threw.
  [[nodiscard]] bool finished() const;

 private:
  friend class WorkerPool;
  Priority priority_;
  std::function<void(Index)> run_;
  Range open_;  // the tiles that no thread has taken
  std::atomic<Index> unfinished_;
  std::exception_ptr failure_;
};

/// Runs the most urgent tiles first. The driver helps with urgent ones. If it has no core of its own
/// it stands in for worker 0, which takes new tiles only while the driver sleeps: that reserves a core
/// for the panel exactly as long as one is due. Worker 0 then takes a job's last tiles, so put small ones
/// there.
class WorkerPool {
 public:
  explicit WorkerPool(const Resources& resources);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  [[nodiscard]] int threads() const { return threads_; }

  // The rest is for the driver.

  /// Marks the time in which the driver is at work.
  class Driving {
   public:
    explicit Driving(WorkerPool& pool) : pool_(pool) { pool_.set_driver_awake(true); }
    ~Driving() { pool_.set_driver_awake(false); }
    Driving(const Driving&) = delete;
    Driving& operator=(const Driving&) = delete;

   private:
    WorkerPool& pool_;
  };

  void submit(const std::shared_ptr<TileJob>& job);
  /// Runs `work` on up to most_parts() parts, and returns when they are done. The threads that took part
  /// stay away from less urgent tiles for a moment, since the next call is about to come.
  void fork_join(Index parts, const std::function<void(Index)>& work);
  [[nodiscard]] Index most_parts() const { return fork_join_.most_parts(); }
  /// Runs one urgent tile, if there is one.
  bool help();
  /// True if worker 0 has work, and needs the driver's core for it.
  [[nodiscard]] bool wants_drivers_core() const;
  /// True while any thread is at a tile.
  [[nodiscard]] bool is_busy() const { return running_tiles_ > 0; }
  /// Sleeps until a job ends, or for `seconds`.
  void rest(double seconds);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void work(Index part);
  void share_drivers_core();
  void spin(Index part);
  [[nodiscard]] bool is_reserved(Index part) const;
  enum class Take { First, Last };
  void run_tile(Lock& lock, Take take = Take::First);
  void publish_open_jobs();
  void set_driver_awake(bool awake);
  void stop();

  host::SerialBlas serial_blas_;  // OpenBLAS's own threads would fight with these
  int threads_;
  bool driver_has_core_;

  std::mutex mutex_;
  std::condition_variable tiles_posted_;
  std::condition_variable driver_asleep_;
  std::condition_variable job_ended_;
  std::vector<std::shared_ptr<TileJob>> open_jobs_;  // with untaken tiles, the most urgent first
  bool driver_awake_ = false;
  bool unseen_end_ = false;
  bool stopping_ = false;

  // For threads that look without the lock.
  std::atomic<bool> has_open_jobs_ = false;
  std::atomic<bool> has_panel_job_ = false;
  std::atomic<bool> first_worker_busy_ = false;
  std::atomic<int> running_tiles_ = 0;

  ForkJoin fork_join_;
  std::atomic<Index> reserved_parts_ = 0;
  std::atomic<double> reserved_until_ = 0;

  std::vector<std::thread> workers_;
};

}  // namespace tandem
