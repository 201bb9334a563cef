// Owners of CUDA's and cuBLAS's handles. Nothing can be done about a failure to release one.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <type_traits>

#include "cuda/status.hpp"

namespace tandem::cuda {

inline void check(cublasStatus_t status, const char* what) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string(what) + " failed: " + cublasGetStatusString(status));
  }
}

template <auto release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(release(handle));
  }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using StreamHandle = Owned<cudaStream_t, cudaStreamDestroy>;
using EventHandle = Owned<cudaEvent_t, cudaEventDestroy>;
using BlasHandle = Owned<cublasHandle_t, cublasDestroy>;
using DeviceMemory = Owned<void*, cudaFree>;

inline EventHandle record_event(cudaStream_t stream, bool timed) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
        "cudaEventCreate");
  EventHandle owned(event);
  check(cudaEventRecord(event, stream), "cudaEventRecord");
  return owned;
}

/// Also the place where a kernel's fault comes to light.
inline bool has_happened(cudaEvent_t event) {
  const cudaError_t status = cudaEventQuery(event);
  if (status == cudaErrorNotReady) return false;
  check(status, "work on the GPU");
  return true;
}

inline BlasHandle make_blas(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "cublasCreate");
  BlasHandle owned(handle);
  check(cublasSetStream(handle, stream), "cublasSetStream");
  return owned;
}

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

}  // namespace tandem::cuda
