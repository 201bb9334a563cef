#pragma once

#include <functional>

#include "cuda/handles.hpp"

namespace tandem::cuda {

/// Some of the current device's multiprocessors, as a green context. Needs CUDA 12.5.
class SmPartition {
 public:
  /// CUDA rounds `count` up to what the hardware can set aside.
  SmPartition(int device, int count);

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  /// A stream whose kernels run only there.
  [[nodiscard]] StreamHandle make_stream(int priority) const;

 private:
  std::unique_ptr<void, std::function<void(void*)>> context_;
  int multiprocessors_ = 0;
};

}  // namespace tandem::cuda
