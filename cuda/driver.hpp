// Functions of the driver, from CUDA 12.5. They are looked up at run time: a program linked to the driver
// would not start on a node without one. Also compiled as CUDA C++17.
#pragma once

#include <cuda.h>

#include "cuda/status.hpp"

namespace tandem::cuda {

/// As it was in CUDA `version`.
template <class Function>
Function* driver_function(const char* name, unsigned version = CUDA_VERSION) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault), name);
  if (address == nullptr) throw std::runtime_error(std::string("the NVIDIA driver has no ") + name);
  return reinterpret_cast<Function*>(address);
}

}  // namespace tandem::cuda
