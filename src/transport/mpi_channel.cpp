#include "transport/mpi_channel.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "grid/narrow.hpp"

namespace tandem {
namespace {

// Enough for one piece to be copied out, two to travel and one to be copied in.
constexpr Index kSlots = 4;

}  // namespace

std::optional<bool> mpi_is_cuda_aware() {
  // Cray's switch may be left over in the environment of another MPI.
  if (mpi_library_version().contains("CRAY")) {
    const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled != nullptr && std::string_view(enabled) == "1";
  }
  // Looked up at run time, since not every MPI has the function or its header.
  void* const query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  if (query == nullptr) return std::nullopt;
  return reinterpret_cast<int (*)()>(query)() != 0;
}

// One message, as a pipeline of pieces. Each is copied out of the device if it is staged and leaves
// here, then posted, then completed, then copied into the device if it is staged and arrives here.
class MpiChannel::Transfer {
 public:
  Transfer(MpiChannel& channel, Call call, const Message& message)
      : channel_(&channel),
        call_(call),
        message_(message),
        staged_(message.values.space == Space::Device && !channel.options_.takes_device_memory),
        leaves_(call == Call::Send ||
                (call == Call::Broadcast && message.peer == channel.communicator_.rank())),
        piece_size_(staged_ ? channel.options_.staged_piece : channel.options_.direct_piece),
        pieces_(ceil_div(message.values.rows, piece_size_)) {}

  Poll advance() {
    const Index before = begun_ + posted_ + completed_ + ended_;
    for (; begun_ < std::min(pieces_, ended_ + kSlots); ++begun_) {
      if (staged_ && leaves_) stage(channel_->staging_.to_host, piece(begun_), wire(begun_), begun_);
    }
    for (; posted_ < begun_ && slot(posted_).copied.done(); ++posted_) post(posted_);
    for (; completed_ < posted_ && has_completed(completed_); ++completed_) {
      if (staged_ && !leaves_)
        stage(channel_->staging_.to_device, wire(completed_), piece(completed_), completed_);
    }
    while (ended_ < completed_ && slot(ended_).copied.done()) ++ended_;

    if (ended_ == pieces_) return Poll::Done;
    if (begun_ + posted_ + completed_ + ended_ > before) return Poll::Advanced;
    return channel_->waiting();
  }

 private:
  struct Slot {
    Event copied;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  Slot& slot(Index which) { return slots_[which % kSlots]; }

  [[nodiscard]] View piece(Index which) const {
    const View values = message_.values;
    return values.row_block({which * piece_size_, std::min(values.rows, (which + 1) * piece_size_)});
  }

  // What MPI gets for a piece.
  [[nodiscard]] View wire(Index which) const {
    if (!staged_) return piece(which);
    const View slots = leaves_ ? channel_->send_slots_ : channel_->receive_slots_;
    return slots.column(which % kSlots).row_block({0, piece(which).rows});
  }

  void stage(Queue& queue, ConstView from, View to, Index which) {
    queue.copy(from, to);
    slot(which).copied = queue.record();
  }

  void post(Index which) {
    const View values = wire(which);
    const int count = narrow(values.rows);
    MPI_Comm comm = channel_->communicator_.handle();
    MPI_Request* request = &slot(which).request;
    if (call_ == Call::Send) {
      const auto send = channel_->options_.unbuffered ? MPI_Issend : MPI_Isend;
      check_mpi(send(values.data, count, MPI_DOUBLE, message_.peer, 0, comm, request), "MPI_Isend");
    } else if (call_ == Call::Receive) {
      check_mpi(MPI_Irecv(values.data, count, MPI_DOUBLE, message_.peer, 0, comm, request), "MPI_Irecv");
    } else {
      check_mpi(MPI_Ibcast(values.data, count, MPI_DOUBLE, message_.peer, comm, request), "MPI_Ibcast");
    }
  }

  bool has_completed(Index which) {
    int done = 0;
    check_mpi(MPI_Test(&slot(which).request, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }

  MpiChannel* channel_;
  Call call_;
  Message message_;
  bool staged_;
  bool leaves_;
  Index piece_size_;
  Index pieces_;
  // How many pieces have passed each stage.
  Index begun_ = 0;
  Index posted_ = 0;
  Index completed_ = 0;
  Index ended_ = 0;
  std::array<Slot, kSlots> slots_;
};

MpiChannel::MpiChannel(Scheduler& scheduler, Communicator communicator, const Staging& staging,
                       const MpiOptions& options, bool urgent)
    : Channel(scheduler),
      communicator_(std::move(communicator)),
      staging_(staging),
      options_(options),
      urgent_(urgent) {
  if (staging.engine.space() == Space::Host || options.takes_device_memory || communicator_.size() == 1)
    return;
  const Index count = 2 * kSlots * options.staged_piece;
  pinned_ = staging.engine.allocate(count, Space::Host);
  const View slots = View::vector(pinned_.get(), count).as_column_major(options.staged_piece, 2 * kSlots);
  send_slots_ = slots.col_block({0, kSlots});
  receive_slots_ = slots.col_block({kSlots, 2 * kSlots});
}

void MpiChannel::send_receive(const Message& out, const Message& in) {
  if (out.values.empty() && in.values.empty()) return;
  add([sending = Transfer(*this, Call::Send, out), receiving = Transfer(*this, Call::Receive, in)]() mutable {
    const Poll sent = sending.advance();
    const Poll received = receiving.advance();
    return sent == Poll::Done || received == Poll::Done ? std::min(sent, received) : std::max(sent, received);
  });
}

void MpiChannel::broadcast(View values, int root) {
  if (communicator_.size() == 1) return;
  if (values.space == Space::Device && options_.takes_device_memory)
    return broadcast_down_a_tree(values, root);
  add([transfer = Transfer(*this, Call::Broadcast, {root, values})]() mutable { return transfer.advance(); });
}

// Not every CUDA-aware MPI takes device memory in its non-blocking collectives.
void MpiChannel::broadcast_down_a_tree(View values, int root) {
  const Axis line{.processes = communicator_.size(), .me = communicator_.rank()};
  const int place = line.neighbour(-root);
  for (int holders = 1; holders < line.processes; holders *= 2) {
    if (place < holders && place + holders < line.processes) send({line.neighbour(holders), values});
    if (place >= holders && place < 2 * holders) receive({line.neighbour(-holders), values});
  }
}

}  // namespace tandem
