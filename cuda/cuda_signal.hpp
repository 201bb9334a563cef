// CUDA events behind the scheduler's events.
#pragma once

#include "cuda/handles.hpp"
#include "engine/event.hpp"

namespace tandem::cuda {

/// Puts the GPU's time stamps on the clock of now().
class GpuClock {
 public:
  explicit GpuClock(cudaStream_t idle_stream) : anchor_(record_event(idle_stream, true)) {
    check(cudaEventSynchronize(anchor_.get()), "cudaEventSynchronize");
    anchor_time_ = now();
  }

  double time_of(const std::shared_ptr<CUevent_st>& event) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, anchor_.get(), event.get()), "cudaEventElapsedTime");
    const double time = anchor_time_ + 1e-3 * milliseconds;
    // The difference is a float, and so precise only while it is small.
    if (milliseconds > 4000) {
      anchor_ = event;
      anchor_time_ = time;
    }
    return time;
  }

 private:
  std::shared_ptr<CUevent_st> anchor_;
  double anchor_time_ = 0;
};

class CudaSignal final : public Signal {
 public:
  explicit CudaSignal(GpuClock& clock) : clock_(clock) {}

  void record(cudaStream_t stream, bool timed) {
    event_ = record_event(stream, timed);
    stream_ = stream;
  }

  /// Makes `stream` wait on the GPU. Not possible before the event is recorded.
  bool hold_back(cudaStream_t stream) const {
    if (!event_) return false;
    if (!done_ && stream != stream_) check(cudaStreamWaitEvent(stream, event_.get()), "cudaStreamWaitEvent");
    return true;
  }

  bool done() override { return done_ = done_ || (event_ && has_happened(event_.get())); }

  double time() override {
    if (time_ == 0) time_ = clock_.time_of(event_);
    return time_;
  }

 private:
  GpuClock& clock_;
  std::shared_ptr<CUevent_st> event_;
  cudaStream_t stream_ = nullptr;
  bool done_ = false;
  double time_ = 0;
};

}  // namespace tandem::cuda
