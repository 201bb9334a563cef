// Turns CUDA's statuses into exceptions. Also compiled as CUDA C++17.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace tandem::cuda {

inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string(what) + " failed: " + cudaGetErrorString(status));
}

}  // namespace tandem::cuda
