#include "grid/communicator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <utility>

#include "grid/narrow.hpp"

namespace tandem {
namespace {

using namespace std::chrono_literals;

// MPI's own waits spin, which would take a shared core from a rank that has work.
template <class Start>
void complete(Monitor* monitor, std::string_view call, Start start) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request), call);
  if (monitor != nullptr) monitor->poll(true);
  const auto began = std::chrono::steady_clock::now();
  for (int done = 0;;) {
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), call);
    if (monitor != nullptr) monitor->poll(done != 0);
    if (done != 0) return;
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited < 20ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 100, 2ms));
    }
  }
}

void all_reduce(const Communicator& ranks, void* data, Index count, MPI_Datatype type, Reduction reduction) {
  MPI_Op op = MPI_SUM;
  if (reduction != Reduction::Sum) op = reduction == Reduction::Min ? MPI_MIN : MPI_MAX;
  complete(ranks.monitor(), "MPI_Iallreduce", [&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, data, narrow(count), type, op, ranks.handle(), request);
  });
}

MPI_Comm copy_of(MPI_Comm parent, Monitor* monitor) {
  MPI_Comm copy = MPI_COMM_NULL;
  complete(monitor, "MPI_Comm_idup",
           [&](MPI_Request* request) { return MPI_Comm_idup(parent, &copy, request); });
  return copy;
}

// MPI has no split that can be polled, and its own spins until the last rank comes.
template <class Split>
MPI_Comm part_of(const Communicator& ranks, std::string_view call, Split split) {
  ranks.barrier();
  MPI_Comm part = MPI_COMM_NULL;
  const auto make = [&] { check_mpi(split(&part), call); };
  ranks.monitor() != nullptr ? ranks.monitor()->block_in(make) : make();
  return part;
}

}  // namespace

void check_mpi(int status, std::string_view call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  if (MPI_Error_string(status, text.data(), &length) != MPI_SUCCESS) length = 0;
  throw std::runtime_error(
      fmt::format("{} failed with code {}: {}", call, status, std::string_view(text.data(), length)));
}

std::string mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  return text.data();
}

Communicator::Communicator(MPI_Comm parent, Monitor* monitor)
    : Communicator(Adopt{}, copy_of(parent, monitor), monitor) {}

Communicator::Communicator(Adopt /*unused*/, MPI_Comm handle, Monitor* monitor)
    : handle_(handle), monitor_(monitor) {
  check_mpi(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

Communicator::Communicator(Communicator&& other) noexcept
    : handle_(std::exchange(other.handle_, MPI_COMM_NULL)),
      monitor_(other.monitor_),
      rank_(other.rank_),
      size_(other.size_) {}

Communicator::~Communicator() {
  // Freeing is collective. While an exception unwinds the peers are elsewhere, and the job is ending.
  if (handle_ == MPI_COMM_NULL || std::uncaught_exceptions() != 0) return;
  int finalized = 0;  // a caller's solver may outlive MPI
  if (MPI_Finalized(&finalized) == MPI_SUCCESS && finalized == 0) MPI_Comm_free(&handle_);
}

Communicator Communicator::split(int color, int key) const {
  const auto by_color = [&](MPI_Comm* part) { return MPI_Comm_split(handle_, color, key, part); };
  return {Adopt{}, part_of(*this, "MPI_Comm_split", by_color), monitor_};
}

Communicator Communicator::node() const {
  const auto by_node = [&](MPI_Comm* part) {
    return MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, part);
  };
  return {Adopt{}, part_of(*this, "MPI_Comm_split_type", by_node), monitor_};
}

void Communicator::enter_phase(std::string_view phase, double quiet_seconds) const {
  if (monitor_ != nullptr) monitor_->enter(phase, quiet_seconds);
}

void Communicator::barrier() const {
  complete(monitor_, "MPI_Ibarrier", [&](MPI_Request* request) { return MPI_Ibarrier(handle_, request); });
}

void Communicator::reduce(std::span<double> values, Reduction reduction) const {
  all_reduce(*this, values.data(), std::ssize(values), MPI_DOUBLE, reduction);
}

Index Communicator::reduce(Index value, Reduction reduction) const {
  all_reduce(*this, &value, 1, MPI_INT64_T, reduction);
  return value;
}

void Communicator::broadcast(std::span<std::byte> bytes, int root) const {
  complete(monitor_, "MPI_Ibcast", [&](MPI_Request* request) {
    return MPI_Ibcast(bytes.data(), narrow(std::ssize(bytes)), MPI_BYTE, root, handle_, request);
  });
}

std::string Communicator::broadcast(std::string text, int root) const {
  text.resize(reduce(rank_ == root ? std::ssize(text) : 0, Reduction::Max));
  broadcast(std::as_writable_bytes(std::span(text)), root);
  return text;
}

std::vector<std::string> Communicator::gather(const std::string& text, std::optional<int> root) const {
  const int length = narrow(std::ssize(text));
  const int receivers = !root || *root == rank_ ? size_ : 0;
  std::vector<int> lengths(receivers);
  complete(monitor_, "MPI_Igather", [&](MPI_Request* request) {
    return root ? MPI_Igather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, *root, handle_, request)
                : MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, handle_, request);
  });

  std::string all(narrow(std::ranges::fold_left(lengths, Index{0}, std::plus())), '\0');
  std::vector<int> offsets(receivers);
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  complete(monitor_, "MPI_Igatherv", [&](MPI_Request* request) {
    return root ? MPI_Igatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(),
                               MPI_CHAR, *root, handle_, request)
                : MPI_Iallgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(),
                                  MPI_CHAR, handle_, request);
  });

  std::vector<std::string> texts(receivers);
  for (int from = 0; from < receivers; ++from) texts[from] = all.substr(offsets[from], lengths[from]);
  return texts;
}

std::string Communicator::first_text(const std::string& text) const {
  const Index first = reduce(text.empty() ? size_ : rank_, Reduction::Min);
  return first < size_ ? broadcast(text, narrow(first)) : "";
}

std::string Communicator::pass(std::string text, int from, int to) const {
  const auto move = [&](void* data, Index bytes) {
    complete(monitor_, rank_ == from ? "MPI_Issend" : "MPI_Irecv", [&](MPI_Request* request) {
      return rank_ == from ? MPI_Issend(data, narrow(bytes), MPI_BYTE, to, 0, handle_, request)
                           : MPI_Irecv(data, narrow(bytes), MPI_BYTE, from, 0, handle_, request);
    });
  };
  if (from == to) return text;
  Index length = std::ssize(text);
  move(&length, sizeof(length));
  text.resize(length);
  move(text.data(), length);
  return text;
}

}  // namespace tandem
