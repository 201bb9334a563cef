#pragma once

#include "transport/channel.hpp"

namespace tandem {

/// Transfers that run as kernels on the devices of a line of ranks, as NCCL's do. A launch returns at once.
/// Its kernel holds the device until the peers' kernels run too, and a link's kernels run in order.
class DeviceLink {
 public:
  DeviceLink() = default;
  virtual ~DeviceLink() = default;
  DeviceLink(const DeviceLink&) = delete;
  DeviceLink& operator=(const DeviceLink&) = delete;

  virtual void launch_shift(const Shift& shift) = 0;
  virtual void launch_broadcast(View values, int root) = 0;
  /// How many launches have not ended. Throws if one has failed.
  [[nodiscard]] virtual Index unfinished() = 0;
};

}  // namespace tandem
