#include "cuda/sm_partition.hpp"

#include <cuda.h>
#include <fmt/core.h>

#if CUDA_VERSION >= 12050
#include "cuda/driver.hpp"
#endif

namespace tandem::cuda {

#if CUDA_VERSION >= 12050

namespace {

template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  const CUresult status = driver_function<Function>(name)(arguments...);
  if (status != CUDA_SUCCESS) {
    throw std::runtime_error(
        fmt::format("cannot confine the work to some multiprocessors: {} gave error {}", name, int{status}));
  }
}

}  // namespace

SmPartition::SmPartition(int device, int count) {
  CUdevResource all{};
  call_driver<decltype(cuDeviceGetDevResource)>("cuDeviceGetDevResource", device, &all,
                                                CU_DEV_RESOURCE_TYPE_SM);
  CUdevResource some{};
  unsigned groups = 1;
  call_driver<decltype(cuDevSmResourceSplitByCount)>("cuDevSmResourceSplitByCount", &some, &groups, &all,
                                                     nullptr, 0U, static_cast<unsigned>(count));
  if (groups == 0)
    throw std::runtime_error(fmt::format("this GPU cannot set {} multiprocessors aside", count));
  CUdevResourceDesc description = nullptr;
  call_driver<decltype(cuDevResourceGenerateDesc)>("cuDevResourceGenerateDesc", &description, &some, 1U);

  auto* destroy = driver_function<decltype(cuGreenCtxDestroy)>("cuGreenCtxDestroy");
  CUgreenCtx context = nullptr;
  call_driver<decltype(cuGreenCtxCreate)>("cuGreenCtxCreate", &context, description, device,
                                          CU_GREEN_CTX_DEFAULT_STREAM);
  context_ = {context,
              [destroy](void* owned) { static_cast<void>(destroy(static_cast<CUgreenCtx>(owned))); }};
  multiprocessors_ = static_cast<int>(some.sm.smCount);
}

StreamHandle SmPartition::make_stream(int priority) const {
  CUstream stream = nullptr;
  call_driver<decltype(cuGreenCtxStreamCreate)>("cuGreenCtxStreamCreate", &stream,
                                                static_cast<CUgreenCtx>(context_.get()),
                                                CU_STREAM_NON_BLOCKING, priority);
  return StreamHandle(stream);
}

#else

SmPartition::SmPartition(int /*device*/, int /*count*/) {
  throw std::runtime_error(
      "confining the work to some multiprocessors needs a build with CUDA 12.5 or later");
}

StreamHandle SmPartition::make_stream(int /*priority*/) const {
  throw std::logic_error("there is no partition");
}

#endif

}  // namespace tandem::cuda
