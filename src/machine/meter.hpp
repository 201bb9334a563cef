// Watches one rank's sensors from a thread of its own, since a reading can take milliseconds.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "machine/rapl.hpp"
#include "machine/samples.hpp"

namespace tandem::machine {

struct MeterSources {
  std::optional<std::string> gpu;                 ///< its PCI id
  std::optional<std::filesystem::path> powercap;  ///< for one rank of a node
  const char* nvml = kNvmlLibrary;
};

/// Only reads. If no sensor answers, there is no thread and every figure is empty.
class Meter {
 public:
  /// The thread first calls `bind_thread`, if there is one.
  explicit Meter(const MeterSources& sources, const std::function<void()>& bind_thread = {});

  [[nodiscard]] bool has_sensors() const { return thread_.joinable(); }
  [[nodiscard]] bool has_gpu_power() const { return first_.gpu.joules || first_.gpu.watts; }
  [[nodiscard]] bool has_cpu_power() const { return first_.cpu_joules.has_value(); }

  /// For Request::on_clock. It reads no sensor and waits for no reading.
  void on_clock(bool running);

  /// The figures for a stretch that began after the last on_clock(true), and is over. Waits for a reading.
  RankTelemetry during(std::chrono::system_clock::time_point start, double seconds);

  /// The same stretch in up to 100 equal parts, none too short to meter. Call it after during().
  std::vector<RankTelemetry> series(std::chrono::system_clock::time_point start, double seconds);

  /// All since the meter was made, between tests too. Waits for a reading.
  GpuHealth health();

 private:
  Sample read(bool with_ecc);
  void record(bool with_ecc);
  void watch(const std::stop_token& stop);
  [[nodiscard]] double steady_time_of(std::chrono::system_clock::time_point time) const;

  std::optional<GpuSensors> gpu_;
  std::optional<RaplCounter> cpus_;
  std::optional<RaplCounter> dram_;
  Sample first_;
  std::mutex reading_;  // held while the sensors are read; never by on_clock

  std::mutex mutex_;  // for the rest
  std::vector<Sample> samples_;
  GpuHealth health_;
  bool running_ = false;
  double started_ = 0;
  std::chrono::system_clock::time_point started_on_calendar_;
  std::exception_ptr failure_;

  std::jthread thread_;
};

}  // namespace tandem::machine
