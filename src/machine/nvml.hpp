// A GPU's sensors, through NVML. The library comes with the driver, so it is loaded at run time.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tandem/index.hpp"

namespace tandem::machine {

/// Whatever the driver, the card or a virtual machine does not tell is empty.
struct GpuReading {
  std::optional<Index> link_generation;  ///< an idle link drops to a low one
  std::optional<Index> link_width;
  std::optional<Index> best_link_generation;  ///< that the card and its slot both have
  std::optional<Index> best_link_width;

  std::optional<Index> clock_mhz;
  std::optional<Index> celsius;
  std::optional<Index> watts;
  std::optional<Index> limit_watts;
  std::optional<Index> default_limit_watts;

  std::optional<bool> thermal_slowdown;
  std::optional<bool> power_brake;
  std::optional<bool> hardware_slowdown;  ///< also set for a moment whenever the clock changes

  std::optional<Index> processes;  ///< that compute on it, this job's included
};

struct Slowdowns {
  bool thermal = false;
  bool power_brake = false;
  bool hardware = false;  ///< also set for a moment whenever the clock changes
  bool power_cap = false;
};

/// The few readings that are taken again and again during a test.
struct GpuLoad {
  std::optional<double> joules;  ///< since the driver was loaded; from Volta on
  std::optional<double> watts;
  std::optional<double> mhz;
  std::optional<double> celsius;
  std::optional<Slowdowns> slowdowns;
};

/// Since the driver was loaded. Empty if ECC is off.
struct EccCounts {
  std::optional<Index> corrected;
  std::optional<Index> uncorrected;
};

inline constexpr const char* kNvmlLibrary = "libnvidia-ml.so.1";

/// Only reads. Without NVML, or if that does not know the GPU, every reading is empty.
class GpuSensors {
 public:
  explicit GpuSensors(const std::string& pci_id, const char* library = kNvmlLibrary);
  ~GpuSensors();
  GpuSensors(const GpuSensors&) = delete;
  GpuSensors& operator=(const GpuSensors&) = delete;

  [[nodiscard]] bool found() const { return device_ != nullptr; }

  // These may be called from any thread.
  [[nodiscard]] GpuReading read() const;
  [[nodiscard]] GpuLoad load() const;
  [[nodiscard]] EccCounts errors() const;
  [[nodiscard]] std::optional<double> limit_watts() const;
  [[nodiscard]] std::string serial() const;

 private:
  /// NVML's status, or one of its errors if this driver has no such function.
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const;
  /// For the functions that take the device, then `selectors`, and return an unsigned int.
  template <class... Selectors>
  std::optional<Index> number(const char* function, Selectors... selectors) const;
  /// The same for an unsigned long long, which may be 0.
  template <class... Selectors>
  std::optional<Index> count(const char* function, Selectors... selectors) const;
  [[nodiscard]] std::optional<Slowdowns> slowdowns() const;
  [[nodiscard]] std::optional<Index> watts(const char* function) const;
  [[nodiscard]] std::optional<Index> processes() const;

  std::unique_ptr<void, int (*)(void*)> library_;
  bool initialised_ = false;
  void* device_ = nullptr;
};

}  // namespace tandem::machine
