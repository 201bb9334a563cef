// A Channel that moves device memory over a DeviceLink.
#pragma once

#include "transport/device_link.hpp"
#include "transport/launch_order.hpp"
#include "transport/mpi_channel.hpp"

namespace tandem {

/// Host memory stays on MPI, and so does send_receive, which does not tell all who take part.
class LinkChannel final : public MpiChannel {
 public:
  LinkChannel(Scheduler& scheduler, Communicator line, const Staging& staging, const MpiOptions& options,
              bool urgent, std::unique_ptr<DeviceLink> link, LaunchOrder& order);

  void send(const Message& out) override;
  void receive(const Message& in) override;
  void exchange(const std::vector<Shift>& rounds) override;
  void broadcast(View values, int root) override;

 private:
  using Launches = std::vector<std::function<void()>>;

  [[nodiscard]] Launches launches_of(const std::vector<Shift>& rounds) const;
  /// With all ranks of the line, or with `partner` alone.
  void transfer(std::optional<int> partner, Launches launches);
  void launch_together(LaunchOrder::Entry& entry, const Launches& launches);

  std::unique_ptr<DeviceLink> link_;
  LaunchOrder& order_;
};

}  // namespace tandem
