#pragma once

#include <chrono>
#include <memory>
#include <utility>

namespace tandem {

/// The clock of every event, in seconds.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// What stands behind an Event. Used by the driving thread only.
class Signal {
 public:
  Signal() = default;
  virtual ~Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  virtual bool done() = 0;
  virtual double time() = 0;
};

/// A signal that the driving thread gives.
class Flag final : public Signal {
 public:
  void raise() {
    raised_ = true;
    time_ = now();
  }
  bool done() override { return raised_; }
  double time() override { return time_; }

 private:
  bool raised_ = false;
  double time_ = 0;
};

/// A point in a Sequence. A default event has already happened.
class Event {
 public:
  Event() = default;
  explicit Event(std::shared_ptr<Signal> signal) : signal_(std::move(signal)) {}

  [[nodiscard]] bool done() const { return !signal_ || signal_->done(); }
  /// When it happened. Only for a finished event from Sequence::stamp().
  [[nodiscard]] double time() const { return signal_->time(); }
  [[nodiscard]] Signal* signal() const { return signal_.get(); }

 private:
  std::shared_ptr<Signal> signal_;
};

}  // namespace tandem
