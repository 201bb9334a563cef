// Stands in for an older driver's NVML, with two hot GPUs. Some queries fail on the one at 0000:01:00.0. That
// at 0000:03:00.0 draws 300 W, and corrects a memory error every 10 ms.
#include <chrono>
#include <string_view>

namespace {

constexpr char kHandles[2]{};
thread_local int readings = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kInsufficientSize = 7;

template <class Value>
int answer(Value* out, Value value) {
  *out = value;
  return 0;
}

template <class Value>
int answer_for_second(const void* device, Value* out, Value value) {
  ++readings;
  return device == &kHandles[1] ? answer(out, value) : kNotSupported;
}

unsigned long long milliseconds() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* id, const char** device) {
  if (std::string_view(id) == "0000:03:00.0") return answer(device, &kHandles[1]);
  return std::string_view(id) == "0000:01:00.0" ? answer(device, &kHandles[0]) : kNotFound;
}
int nvmlDeviceGetCurrPcieLinkWidth(void*, unsigned* lanes) { return answer(lanes, 8U); }
int nvmlDeviceGetMaxPcieLinkWidth(void*, unsigned* lanes) { return answer(lanes, 0U); }
int nvmlDeviceGetCurrPcieLinkGeneration(void*, unsigned*) { return kNotSupported; }
int nvmlDeviceGetClockInfo(void*, int clock, unsigned* mhz) { return answer(mhz, clock == 1 ? 1650U : 1U); }
int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* milliwatts) { return answer(milliwatts, 700'000U); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* reasons) {
  return answer(reasons, 0x24ULL);  // the software power cap and the driver's thermal slowdown
}
int nvmlDeviceGetComputeRunningProcesses(void*, unsigned* count, void*) {
  *count = 2;
  return kInsufficientSize;
}
int nvmlDeviceGetTemperature(void* device, int, unsigned* celsius) {
  return answer_for_second(device, celsius, 88U);
}
int nvmlDeviceGetTotalEnergyConsumption(void* device, unsigned long long* millijoules) {
  return answer_for_second(device, millijoules, 300 * milliseconds());
}
int nvmlDeviceGetTotalEccErrors(void* device, int uncorrected, int, unsigned long long* errors) {
  return answer_for_second(device, errors, uncorrected == 1 ? 5 : milliseconds() / 10);
}
int nvmlDeviceGetSerial(void*, char* text, unsigned room) {
  std::string_view("1320000000003").copy(text, room);
  return 0;
}

int readings_by_this_thread() { return readings; }
}
