// The engine that computes on an NVIDIA GPU.
#include <fmt/core.h>

#include <cstdlib>
#include <optional>

#include "cuda/cuda_queue.hpp"
#include "cuda/sm_partition.hpp"
#include "engine/host_engine.hpp"
#include "solver/gpu.hpp"

namespace tandem::cuda {
namespace {

constexpr Index kBytes = sizeof(double);
// For the kernels that CUDA loads later, and for cuBLAS's scratch space.
constexpr Index kReservedBytes = Index{384} << 20;

// The queues' streams would otherwise share eight hardware queues, and wait for each other there.
// CUDA reads this once, when it starts.
void ask_for_hardware_queues() {
  if (setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0) != 0) throw std::bad_alloc();
}

// Clears the error, which a later check would take for its own.
void check_allocation(cudaError_t status, const char* what) {
  if (status == cudaErrorMemoryAllocation && cudaGetLastError() == status) throw std::bad_alloc();
  check(status, what);
}

int capability_of(int device) {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor, device) +
         device_attribute(cudaDevAttrComputeCapabilityMinor, device);
}

int open_device(int device) {
  ask_for_hardware_queues();
  check(cudaSetDevice(device), "cudaSetDevice");
  check(cudaFree(nullptr), "opening the GPU");
  if (const cudaError_t status = find_kernels(); status != cudaSuccess) {
    throw std::runtime_error(fmt::format(
        "this build has no code for the GPU ({}): configure it with -DCMAKE_CUDA_ARCHITECTURES={}",
        cudaGetErrorString(status), capability_of(device)));
  }
  return device;
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(Scheduler& scheduler, WorkerPool& pool, int device, std::optional<int> sms)
      : scheduler_(scheduler),
        device_(open_device(device)),
        clock_(cudaStreamPerThread),
        cores_(scheduler, pool, Priority::Bulk) {
    int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount, device);
    if (sms && *sms < multiprocessors) multiprocessors = partition_.emplace(device, *sms).multiprocessors();
    // A leaf leaves some multiprocessors free, for kernels that hold theirs while they wait for a peer.
    leaf_limits_ = {std::max(1, multiprocessors - std::max(1, multiprocessors / 10)),
                    partition_ ? 0 : largest_leaf_cluster()};
  }

  [[nodiscard]] Space space() const override { return Space::Device; }

  [[nodiscard]] Allocation allocate(Index count, Space where) override {
    if (where == Space::Host) return allocate_pinned(count);
    void* memory = nullptr;
    check_allocation(cudaMalloc(&memory, count * kBytes), "cudaMalloc");
    return {static_cast<double*>(memory), Releaser<cudaFree>()};
  }

  [[nodiscard]] Index free_device_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return std::max<Index>(0, static_cast<Index>(free) - kReservedBytes);
  }

  [[nodiscard]] std::unique_ptr<Queue> make_queue(Priority priority) override {
    int least = 0;
    int most = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &most), "cudaDeviceGetStreamPriorityRange");
    const int level = std::min(least, most + static_cast<int>(priority));  // lower is more urgent
    const bool multiplies_residues =
        has_residue_product_kernel() && capability_of(device_) == 90 && leaf_limits_.cluster_blocks > 0;
    return std::make_unique<CudaQueue>(scheduler_, make_stream(level), clock_, leaf_limits_,
                                       multiplies_residues);
  }

  [[nodiscard]] Index leaf_width(Index rows, Index /*nbmin*/) const override {
    return widest_leaf(rows, leaf_limits_);
  }

  [[nodiscard]] bool is_weak() const override {
    return capability_of(device_) < 80 ||
           device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device_) > 4 ||
           leaf_limits_.blocks < 48;
  }

  [[nodiscard]] bool can_emulate() const override {
    return capability_of(device_) >= kLeastCapabilityToEmulate;
  }

 private:
  [[nodiscard]] StreamHandle make_stream(int level) const {
    if (partition_) return partition_->make_stream(level);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, level),
          "cudaStreamCreateWithPriority");
    return StreamHandle(stream);
  }

  Allocation allocate_pinned(Index count) {
    if (device_attribute(cudaDevAttrCanUseHostPointerForRegisteredMem, device_) == 0) {
      void* memory = nullptr;
      check_allocation(cudaHostAlloc(&memory, count * kBytes, cudaHostAllocMapped), "cudaHostAlloc");
      return {static_cast<double*>(memory), Releaser<cudaFreeHost>()};
    }
    // Many times faster than cudaHostAlloc, which maps and clears small pages on one thread.
    Allocation memory = allocate_host_memory(count);
    cores_.fill(View::vector(memory.get(), count), 0);
    cores_.finish();
    check_allocation(cudaHostRegister(memory.get(), count * kBytes, cudaHostRegisterMapped),
                     "cudaHostRegister");
    auto release = [free = memory.get_deleter()](double* values) {
      static_cast<void>(cudaHostUnregister(values));
      free(values);
    };
    return {memory.release(), std::move(release)};
  }

  Scheduler& scheduler_;
  int device_;
  LeafLimits leaf_limits_;
  std::optional<SmPartition> partition_;
  GpuClock clock_;
  HostQueue cores_;
};

std::string dotted(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string cublas_version() {
  std::array<int, 3> parts{};
  check(cublasGetProperty(MAJOR_VERSION, parts.data()), "cublasGetProperty");
  check(cublasGetProperty(MINOR_VERSION, &parts[1]), "cublasGetProperty");
  check(cublasGetProperty(PATCH_LEVEL, &parts[2]), "cublasGetProperty");
  return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
}

Gpu describe(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    uuid += fmt::format("{}{:02x}", starts_group ? "-" : "",
                        static_cast<unsigned char>(properties.uuid.bytes[i]));
  }
  return {.ordinal = ordinal,
          .name = properties.name,
          .pci_id = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID,
                                properties.pciDeviceID),
          .uuid = uuid,
          .compute_capability = 10 * properties.major + properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = static_cast<Index>(properties.totalGlobalMem)};
}

}  // namespace
}  // namespace tandem::cuda

namespace tandem {

GpuSurvey survey_gpus() {
  cuda::ask_for_hardware_queues();
  GpuSurvey survey{.built_with_cuda = true,
                   .runtime_version = cuda::dotted(CUDART_VERSION),
                   .cublas_version = cuda::cublas_version()};
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0)
    survey.driver_version = cuda::dotted(driver);
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    survey.failure = cudaGetErrorString(status);
    return survey;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) survey.gpus.push_back(cuda::describe(ordinal));
  return survey;
}

std::unique_ptr<Engine> make_gpu_engine(Scheduler& scheduler, WorkerPool& pool, const Resources& resources) {
  return std::make_unique<cuda::CudaEngine>(scheduler, pool, resources.gpu.value(), resources.gpu_sms);
}

}  // namespace tandem
