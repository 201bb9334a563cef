// Hardware that fails as a rank's environment says:
//   FAULT_GFLOPS    DGEMM is held to this rate. It sleeps, so that ranks which share a core keep their pace.
//   FAULT_ERROR     is added to one element of every large product.
//   FAULT_CRASH     DGEMM fails on products with more rows than this.
//   FAULT_GPUS      The node has this many GPUs, whose work the host does.
//   FAULT_DEAD_GPU  The one with this number cannot be opened.
#include <cblas.h>
#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "engine/host_engine.hpp"
#include "tandem/hardware.hpp"

namespace tandem {
namespace {

constexpr Index kGpuBytes = Index{1} << 30;

double fault(const char* name, double otherwise = 0) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stod(text);
}

class StandInGpu final : public HostEngine {
 public:
  using HostEngine::HostEngine;
  [[nodiscard]] Space space() const override { return Space::Device; }
  [[nodiscard]] Index free_device_bytes() const override { return kGpuBytes; }
};

}  // namespace

// CMakeLists.txt reads these names.
decltype(cblas_dgemm) sound_dgemm asm("__real_cblas_dgemm");
decltype(cblas_dgemm) faulty_dgemm asm("__wrap_cblas_dgemm");
GpuSurvey made_up_gpus() asm("__wrap__ZN6tandem11survey_gpusEv");
std::unique_ptr<Engine>
open_made_up_gpu(Scheduler& scheduler, WorkerPool& pool, const Resources& resources) asm(
    "__wrap__ZN6tandem15make_gpu_engineERNS_9SchedulerERNS_10WorkerPoolERKNS_9ResourcesE");
double made_up_rate() asm("__wrap__ZN6tandem13measure_dgemmERNS_6EngineERNS_5QueueElld");

void faulty_dgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE turn_a, CBLAS_TRANSPOSE turn_b, blasint m, blasint n,
                  blasint k, double alpha, const double* a, blasint lda, const double* b, blasint ldb,
                  double beta, double* c, blasint ldc) {
  const auto start = std::chrono::steady_clock::now();
  sound_dgemm(order, turn_a, turn_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (m > fault("FAULT_CRASH", 1e9)) throw std::runtime_error("uncorrectable ECC error encountered");
  if (m < 40 || n < 40) return;  // a panel's
  c[m / 2 + Index{ldc} * (n / 2)] += fault("FAULT_ERROR");
  std::this_thread::sleep_until(start +
                                std::chrono::duration<double>(2e-9 * m * n * k / fault("FAULT_GFLOPS", 1e9)));
}

GpuSurvey made_up_gpus() {
  GpuSurvey survey{.built_with_cuda = true, .failure = "no device"};
  for (int i = 0; i < fault("FAULT_GPUS"); ++i) {
    survey.gpus.push_back({.ordinal = i,
                           .name = "Stand-in",
                           .pci_id = fmt::format("0000:e{}:00.0", i),
                           .uuid = fmt::format("GPU-{}", i),
                           .compute_capability = 90,
                           .memory_bytes = kGpuBytes});
  }
  return survey;
}

std::unique_ptr<Engine> open_made_up_gpu(Scheduler& scheduler, WorkerPool& pool, const Resources& resources) {
  if (resources.gpu == fault("FAULT_DEAD_GPU", -1)) throw std::runtime_error("it has fallen off the bus");
  return std::make_unique<StandInGpu>(scheduler, pool);
}

// The real probe is sized for a real GPU.
double made_up_rate() { return 1; }

}  // namespace tandem
