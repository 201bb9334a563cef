#include "machine/nvml.hpp"

#include <dlfcn.h>

#include <array>

namespace tandem::machine {
namespace {

// The values of nvml.h, which many toolkits are installed without. None of the calls below takes a struct,
// so no layout can change under them.
constexpr int kSuccess = 0;
constexpr int kInsufficientSize = 7;
constexpr int kFunctionNotFound = 13;
constexpr int kMultiprocessorClock = 1;
constexpr int kDieSensor = 0;
constexpr int kCorrected = 0;
constexpr int kUncorrected = 1;
constexpr int kSinceDriverLoad = 0;
constexpr Index kPowerCap = 0x04;
constexpr Index kHardwareSlowdown = 0x08;
constexpr Index kThermalSlowdown = 0x20 | 0x40;  // by the driver, by the hardware
constexpr Index kPowerBrake = 0x80;

std::optional<double> scaled(std::optional<Index> value, double factor = 1) {
  return value ? std::optional(factor * static_cast<double>(*value)) : std::nullopt;
}

}  // namespace

template <class... Arguments>
int GpuSensors::call(const char* function, Arguments... arguments) const {
  void* const address = library_ ? dlsym(library_.get(), function) : nullptr;
  if (address == nullptr) return kFunctionNotFound;
  return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

template <class... Selectors>
std::optional<Index> GpuSensors::number(const char* function, Selectors... selectors) const {
  unsigned value = 0;
  // None of these can be 0 on a working card: that is a virtual machine's way of not telling.
  if (!found() || call(function, device_, selectors..., &value) != kSuccess || value == 0)
    return std::nullopt;
  return value;
}

template <class... Selectors>
std::optional<Index> GpuSensors::count(const char* function, Selectors... selectors) const {
  unsigned long long value = 0;
  if (!found() || call(function, device_, selectors..., &value) != kSuccess) return std::nullopt;
  return static_cast<Index>(value);
}

// The library stays mapped, since it may leave threads behind and MPI may be using it too.
GpuSensors::GpuSensors(const std::string& pci_id, const char* library)
    : library_(dlopen(library, RTLD_LAZY | RTLD_NODELETE), dlclose) {
  initialised_ = call("nvmlInit_v2") == kSuccess;
  if (initialised_ && call("nvmlDeviceGetHandleByPciBusId_v2", pci_id.c_str(), &device_) != kSuccess)
    device_ = nullptr;
}

GpuSensors::~GpuSensors() {
  if (initialised_) call("nvmlShutdown");  // nothing could be done about a failure
}

std::optional<Index> GpuSensors::watts(const char* function) const {
  const auto milliwatts = number(function);
  return milliwatts ? std::optional((*milliwatts + 500) / 1000) : std::nullopt;
}

std::optional<Index> GpuSensors::processes() const {
  // The list of a card that is split by MIG has the processes of all its parts.
  unsigned split = 0;
  unsigned pending = 0;
  if (call("nvmlDeviceGetMigMode", device_, &split, &pending) == kSuccess && split != 0) return std::nullopt;

  for (const char* function :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses"}) {
    unsigned length = 0;  // with no room for the list, only its length comes back
    const int status = call(function, device_, &length, static_cast<void*>(nullptr));
    if (status == kSuccess || status == kInsufficientSize) return length;
  }
  return std::nullopt;
}

GpuReading GpuSensors::read() const {
  if (device_ == nullptr) return {};
  GpuReading reading{.link_generation = number("nvmlDeviceGetCurrPcieLinkGeneration"),
                     .link_width = number("nvmlDeviceGetCurrPcieLinkWidth"),
                     .best_link_generation = number("nvmlDeviceGetMaxPcieLinkGeneration"),
                     .best_link_width = number("nvmlDeviceGetMaxPcieLinkWidth"),
                     .clock_mhz = number("nvmlDeviceGetClockInfo", kMultiprocessorClock),
                     .celsius = number("nvmlDeviceGetTemperature", kDieSensor),
                     .watts = watts("nvmlDeviceGetPowerUsage"),
                     .limit_watts = watts("nvmlDeviceGetEnforcedPowerLimit"),
                     .default_limit_watts = watts("nvmlDeviceGetPowerManagementDefaultLimit"),
                     .processes = processes()};
  if (const std::optional<Slowdowns> slowed = slowdowns()) {
    reading.thermal_slowdown = slowed->thermal;
    reading.power_brake = slowed->power_brake;
    reading.hardware_slowdown = slowed->hardware;
  }
  return reading;
}

std::optional<Slowdowns> GpuSensors::slowdowns() const {
  std::optional<Index> reasons = count("nvmlDeviceGetCurrentClocksEventReasons");
  if (!reasons) reasons = count("nvmlDeviceGetCurrentClocksThrottleReasons");
  if (!reasons) return std::nullopt;
  return Slowdowns{.thermal = (*reasons & kThermalSlowdown) != 0,
                   .power_brake = (*reasons & kPowerBrake) != 0,
                   .hardware = (*reasons & kHardwareSlowdown) != 0,
                   .power_cap = (*reasons & kPowerCap) != 0};
}

GpuLoad GpuSensors::load() const {
  return {.joules = scaled(count("nvmlDeviceGetTotalEnergyConsumption"), 1e-3),
          .watts = scaled(number("nvmlDeviceGetPowerUsage"), 1e-3),
          .mhz = scaled(number("nvmlDeviceGetClockInfo", kMultiprocessorClock)),
          .celsius = scaled(number("nvmlDeviceGetTemperature", kDieSensor)),
          .slowdowns = slowdowns()};
}

EccCounts GpuSensors::errors() const {
  return {.corrected = count("nvmlDeviceGetTotalEccErrors", kCorrected, kSinceDriverLoad),
          .uncorrected = count("nvmlDeviceGetTotalEccErrors", kUncorrected, kSinceDriverLoad)};
}

std::optional<double> GpuSensors::limit_watts() const {
  return scaled(watts("nvmlDeviceGetEnforcedPowerLimit"));
}

std::string GpuSensors::serial() const {
  std::array<char, 96> text{};
  const auto room = static_cast<unsigned>(text.size() - 1);
  return found() && call("nvmlDeviceGetSerial", device_, text.data(), room) == kSuccess ? text.data() : "";
}

}  // namespace tandem::machine
