// A Channel over MPI. Device memory goes through pinned buffers, so any MPI will do.
#pragma once

#include "engine/engine.hpp"
#include "grid/communicator.hpp"
#include "transport/channel.hpp"

namespace tandem {

/// The same on every rank.
struct MpiOptions {
  Index staged_piece = Index{1} << 18;  ///< values that are copied and sent at a time
  Index direct_piece = Index{1} << 27;  ///< values per MPI call, whose counts are `int`
  bool unbuffered = false;              ///< sends end only once received, as in the tests
};

/// Queues that copy to and from the pinned buffers. They never wait, so all channels can share them.
struct Staging {
  Engine& engine;
  Queue& to_host;
  Queue& to_device;
};

class MpiChannel final : public Channel {
 public:
  /// The driver does not sleep on the transfers of an `urgent` channel.
  MpiChannel(Scheduler& scheduler, Communicator communicator, const Staging& staging,
             const MpiOptions& options, bool urgent);

  void send_receive(const Message& out, const Message& in) override;
  void broadcast(View values, int root) override;

 private:
  class Transfer;

  Communicator communicator_;
  Staging staging_;
  MpiOptions options_;
  bool urgent_;
  Allocation pinned_;
  View send_slots_;  // a column for each piece in flight
  View receive_slots_;
};

}  // namespace tandem
