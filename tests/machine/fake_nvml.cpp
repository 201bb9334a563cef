// Stands in for an older driver's NVML: one hot GPU at 0000:01:00.0, on which some queries are missing.
#include <string_view>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kInsufficientSize = 7;

template <class Value>
int answer(Value* out, Value value) {
  *out = value;
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* id, void** device) {
  return std::string_view(id) == "0000:01:00.0" ? answer<void*>(device, device) : kNotFound;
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
}
