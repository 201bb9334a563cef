// The NVML of faulty_parts.cpp's GPUs. With FAULT_ECC a rank's GPU keeps getting errors, and with FAULT_HEAT
// it is in thermal slowdown. With FAULT_WATTS it has a counter of energy, and draws that much.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

std::atomic<unsigned long long> errors = 7;  // from before the run, which do not count
char bus = '?';                              // a rank asks for one GPU only

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* id, void** device) {
  bus = id[6];
  *device = &bus;
  return 0;
}
int nvmlDeviceGetSerial(void*, char* serial, unsigned size) {
  return std::snprintf(serial, size, "SN-%c", bus) > 0 ? 0 : 1;
}
int nvmlDeviceGetTotalEccErrors(void*, int, int, unsigned long long* count) {
  *count = errors += std::getenv("FAULT_ECC") == nullptr ? 0 : 1;
  return 0;
}
int nvmlDeviceGetTotalEnergyConsumption(void*, unsigned long long* millijoules) {
  const char* const watts = std::getenv("FAULT_WATTS");
  if (watts == nullptr) return 1;
  const auto milliseconds =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  *millijoules = std::strtoull(watts, nullptr, 10) * milliseconds;
  return 0;
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* reasons) {
  *reasons = std::getenv("FAULT_HEAT") == nullptr ? 0x4 : 0x24;  // the power cap is normal under load
  return 0;
}
}
