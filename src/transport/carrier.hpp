#pragma once

#include "tandem/transport.hpp"
#include "transport/link_channel.hpp"

namespace tandem {

/// What a machine offers besides staging. The tests put stand-ins here.
struct DirectTransports {
  /// Collective. Why this rank should not even try a transport; empty if it may. `asked` says that the
  /// user named it.
  std::function<std::string(const Communicator& world, Transport, bool asked)> obstacle;

  /// Collective over `line`, with all of whose ranks the link is connected. On `trial`, a link that does
  /// not come up in time throws TransportError on all of them.
  std::function<std::unique_ptr<DeviceLink>(const Communicator& line, bool trial)> make_link;
};

/// Makes the channels of one transport. It must outlive them.
struct Carrier {
  Scheduler& scheduler;
  Staging staging;
  MpiOptions options;
  DirectTransports direct;
  LaunchOrder order;
  Transport transport = Transport::Staged;

  /// Collective over `line`. The driver does not sleep on the transfers of an `urgent` channel.
  std::unique_ptr<Channel> channel(const Communicator& line, bool urgent, bool trial = false) {
    if (transport != Transport::Nccl || line.size() == 1) return mpi_channel(line, urgent);
    std::unique_ptr<DeviceLink> link = direct.make_link(line, trial);
    return std::make_unique<LinkChannel>(scheduler, line.duplicate(), staging, options, urgent,
                                         std::move(link), order);
  }

  /// For traffic that is mostly on the host.
  std::unique_ptr<Channel> mpi_channel(const Communicator& line, bool urgent) {
    MpiOptions own = options;
    own.takes_device_memory = transport == Transport::CudaMpi;
    return std::make_unique<MpiChannel>(scheduler, line.duplicate(), staging, own, urgent);
  }
};

}  // namespace tandem
