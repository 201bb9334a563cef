#include "support/stand_in_link.hpp"

#include <thread>

#include "grid/narrow.hpp"

namespace tandem::testing {
namespace {

using Requests = std::array<MPI_Request, 2>;

class StandInLink final : public DeviceLink {
 public:
  StandInLink(const Communicator& line, std::shared_ptr<StandInDevice> device)
      : line_(line.duplicate()), device_(std::move(device)) {}

  void launch_shift(const Shift& shift) override {
    launch([shift, comm = line_.handle()](Requests& requests) {
      const auto& [out, in] = shift;
      check_mpi(MPI_Issend(out.values.data, narrow(out.values.size()), MPI_DOUBLE,
                           out.values.empty() ? MPI_PROC_NULL : out.peer, 0, comm, requests.data()),
                "MPI_Issend");
      check_mpi(MPI_Irecv(in.values.data, narrow(in.values.size()), MPI_DOUBLE,
                          in.values.empty() ? MPI_PROC_NULL : in.peer, 0, comm, &requests[1]),
                "MPI_Irecv");
    });
  }

  void launch_broadcast(View values, int root) override {
    launch([values, root, comm = line_.handle()](Requests& requests) {
      check_mpi(MPI_Ibcast(values.data, narrow(values.size()), MPI_DOUBLE, root, comm, requests.data()),
                "MPI_Ibcast");
      check_mpi(MPI_Ibarrier(comm, &requests[1]), "MPI_Ibarrier");
    });
  }

  Index unfinished() override {
    device_->advance();
    return unfinished_;
  }

 private:
  void launch(StandInDevice::Kernel kernel) {
    ++unfinished_;
    device_->launch(std::move(kernel), [this] { --unfinished_; });
  }

  Communicator line_;
  std::shared_ptr<StandInDevice> device_;
  Index unfinished_ = 0;
};

}  // namespace

void StandInDevice::launch(Kernel kernel, std::function<void()> on_end) {
  kernels_.emplace_back(std::move(kernel), std::move(on_end));
}

void StandInDevice::advance() {
  for (; !kernels_.empty(); kernels_.pop_front()) {
    if (!running_) kernels_.front().first(running_.emplace(Requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL}));
    int done = 0;
    std::array<MPI_Status, 2> statuses{};
    check_mpi(MPI_Testall(2, running_.value().data(), &done, statuses.data()), "MPI_Testall");
    if (done == 0) return;
    running_.reset();
    kernels_.front().second();
  }
}

void StandInDevice::synchronise() {
  for (advance(); !kernels_.empty(); advance()) std::this_thread::yield();
}

std::unique_ptr<DeviceLink> make_stand_in_link(const Communicator& line,
                                               std::shared_ptr<StandInDevice> device) {
  return std::make_unique<StandInLink>(line, std::move(device));
}

}  // namespace tandem::testing
