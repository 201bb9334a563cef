// Stands in for NCCL, on the least forgiving GPU that CUDA's rules allow: it runs one kernel at a time,
// in the order of their launches across all links, and buffers nothing.
#pragma once

#include <deque>

#include "transport/carrier.hpp"

namespace tandem::testing {

class StandInDevice {
 public:
  /// Starts a kernel's requests.
  using Kernel = std::function<void(std::array<MPI_Request, 2>&)>;

  void launch(Kernel kernel, std::function<void()> on_end);
  void advance();
  /// Blocks until all kernels have ended, as a CUDA call does that loads a kernel.
  void synchronise();

 private:
  std::deque<std::pair<Kernel, std::function<void()>>> kernels_;
  std::optional<std::array<MPI_Request, 2>> running_;
};

std::unique_ptr<DeviceLink> make_stand_in_link(const Communicator& line,
                                               std::shared_ptr<StandInDevice> device);

}  // namespace tandem::testing
