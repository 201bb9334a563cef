// A Channel over MPI. Device memory goes through pinned buffers, unless MPI is known to take it.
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
  bool takes_device_memory = false;
};

/// Whether the MPI library takes pointers to GPU memory; nothing if it does not say.
std::optional<bool> mpi_is_cuda_aware();

/// Queues that copy to and from the pinned buffers. They never wait, so all channels can share them.
struct Staging {
  Engine& engine;
  Queue& to_host;
  Queue& to_device;
};

class MpiChannel : public Channel {
 public:
  /// The driver does not sleep on the transfers of an `urgent` channel.
  MpiChannel(Scheduler& scheduler, Communicator communicator, const Staging& staging,
             const MpiOptions& options, bool urgent);

  void send_receive(const Message& out, const Message& in) override;
  void broadcast(View values, int root) override;

 protected:
  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  /// What an operation says while it waits for a peer.
  [[nodiscard]] Poll waiting() const { return urgent_ ? Poll::Imminent : Poll::Blocked; }

 private:
  enum class Call { Send, Receive, Broadcast };
  class Transfer;

  void broadcast_down_a_tree(View values, int root);

  Communicator communicator_;
  Staging staging_;
  MpiOptions options_;
  bool urgent_;
  Allocation pinned_;
  View send_slots_;  // a column for each piece in flight
  View receive_slots_;
};

}  // namespace tandem
