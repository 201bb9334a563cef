// A DeviceLink on an NCCL communicator with a stream of its own.
#include <cmath>
#include <deque>
#include <thread>

#include "cuda/handles.hpp"
#include "cuda/nccl_library.hpp"
#include "grid/communicator.hpp"
#include "solver/gpu.hpp"

namespace tandem::cuda {
namespace {

// A rank's three links then fit in the tenth of an H100's multiprocessors that a leaf leaves free.
constexpr int kMostBlocks = 4;
constexpr double kTrialSeconds = 60;

StreamHandle make_urgent_stream() {
  int least = 0;
  int most = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &most), "cudaDeviceGetStreamPriorityRange");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, most), "cudaStreamCreateWithPriority");
  return StreamHandle(stream);
}

// If `step` throws TransportError on any rank of the line, all do.
void on_all(const Communicator& line, const std::function<void()>& step) {
  std::string failure;
  try {
    step();
  } catch (const TransportError& error) {
    failure = error.what();
  }
  failure = line.first_text(failure);
  if (!failure.empty()) throw TransportError(failure);
}

class NcclLink final : public DeviceLink {
 public:
  // On trial NCCL's calls do not block, so that a rank can give up on a peer that has failed. That costs
  // a thread for each call.
  NcclLink(const Communicator& line, bool trial) : monitor_(line.monitor()) {
    void* scratch = nullptr;
    check(cudaMalloc(&scratch, line.size() * sizeof(double)), "cudaMalloc");
    scratch_.reset(scratch);
    if (trial) deadline_ = now() + kTrialSeconds;

    NcclLibrary::UniqueId id;
    on_all(line, [&] {
      if (line.rank() == 0) nccl_.check(nccl_.get_unique_id(&id), "ncclGetUniqueId");
    });
    line.broadcast(id.bytes, 0);
    NcclLibrary::Config config{.blocking = trial ? 0 : 1, .most_blocks = kMostBlocks};
    on_all(line, [&] {
      NcclLibrary::Comm comm = nullptr;
      const int status = nccl_.init_rank(&comm, line.size(), id, line.rank(), &config);
      comm_.reset(comm);
      complete(status, "ncclCommInitRankConfig");
    });
    on_all(line, [&] { connect({.processes = line.size(), .me = line.rank()}); });
    deadline_ = HUGE_VAL;
  }

  void launch_shift(const Shift& shift) override {
    launch_group([&] { add_to_group(shift); });
  }

  void launch_broadcast(View values, int root) override {
    launch_group([&] {
      nccl_.check(nccl_.broadcast(values.data, values.data, values.rows, NcclLibrary::kFloat64, root,
                                  comm_.get(), stream_.get()),
                  "ncclBroadcast");
    });
  }

  Index unfinished() override {
    while (!ends_.empty() && has_happened(ends_.front().get())) ends_.pop_front();
    if (!ends_.empty()) nccl_.check(state(), "a transfer on NCCL");
    return std::ssize(ends_);
  }

 private:
  // NCCL connects two ranks when they first talk, and blocks until both are there.
  void connect(const Axis& line) {
    const View values = View::vector(static_cast<double*>(scratch_.get()), line.processes, Space::Device);
    const auto slot = [&](int distance) { return values.row_block({distance, distance + 1}); };
    const auto drain = [&] { await([&] { return unfinished() == 0; }); };
    launch_group([&] {
      for (int distance = 1; distance < line.processes; ++distance)
        add_to_group({{line.neighbour(distance), slot(0)}, {line.neighbour(-distance), slot(distance)}});
    });
    drain();
    launch_broadcast(slot(0), 0);
    drain();
  }

  void add_to_group(const Shift& shift) const {
    if (const View out = shift.out.values; !out.empty()) {
      nccl_.check(
          nccl_.send(out.data, out.rows, NcclLibrary::kFloat64, shift.out.peer, comm_.get(), stream_.get()),
          "ncclSend");
    }
    if (const View in = shift.in.values; !in.empty()) {
      nccl_.check(
          nccl_.receive(in.data, in.rows, NcclLibrary::kFloat64, shift.in.peer, comm_.get(), stream_.get()),
          "ncclRecv");
    }
  }

  void launch_group(const std::function<void()>& add_calls) {
    nccl_.check(nccl_.group_start(), "ncclGroupStart");
    add_calls();
    complete(nccl_.group_end(), "ncclGroupEnd");
    ends_.push_back(record_event(stream_.get(), false));
  }

  [[nodiscard]] int state() const {
    int state = NcclLibrary::kSuccess;
    nccl_.check(nccl_.get_async_error(comm_.get(), &state), "ncclCommGetAsyncError");
    return state;
  }

  // A call that does not block may say success while the communicator is still at work on it.
  void complete(int status, const char* call) const {
    nccl_.check(status, call);
    await([&] { return (status = state()) != NcclLibrary::kInProgress; });
    nccl_.check(status, call);
  }

  void await(const std::function<bool()>& has_ended) const {
    while (!has_ended()) {
      if (now() > deadline_) throw TransportError("NCCL did not connect the ranks in time");
      // A wait with an end of its own is no hang.
      if (monitor_ != nullptr) monitor_->poll(deadline_ != HUGE_VAL);
      std::this_thread::yield();
    }
  }

  NcclLibrary nccl_;
  Monitor* monitor_;
  double deadline_ = HUGE_VAL;
  StreamHandle stream_ = make_urgent_stream();
  DeviceMemory scratch_;
  std::deque<EventHandle> ends_;
  // Last, since freeing the memory would wait for a stuck kernel. Aborting, unlike destroying, ends those
  // and needs nothing of the peers.
  std::unique_ptr<void, int (*)(void*)> comm_{nullptr, nccl_.abort};
};

}  // namespace
}  // namespace tandem::cuda

namespace tandem {

std::string why_no_nccl() {
  try {
    const cuda::NcclLibrary library;
    return "";
  } catch (const TransportError& error) {
    return error.what();
  }
}

std::unique_ptr<DeviceLink> make_nccl_link(const Communicator& line, bool trial) {
  return std::make_unique<cuda::NcclLink>(line, trial);
}

}  // namespace tandem
