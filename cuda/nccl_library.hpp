// The part of NCCL that is used, loaded at run time. It is declared here, so that a build made without
// NCCL finds it where it runs.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <memory>

namespace tandem::cuda {

class NcclLibrary {
 public:
  using Comm = void*;
  struct UniqueId {
    std::array<std::byte, 128> bytes{};
  };

  static constexpr int kOldestVersion = 21700;  ///< 2.17 is the first that can limit its blocks
  static constexpr int kSuccess = 0;
  static constexpr int kInProgress = 7;
  static constexpr int kFloat64 = 8;

  /// ncclConfig_t as of kOldestVersion. Later ones go by the size and the version that it states.
  struct Config {
    std::size_t size = sizeof(Config);
    unsigned magic = 0xcafebeef;
    unsigned version = kOldestVersion;
    int blocking = 1;
    int cluster_size = 0;
    int least_blocks = 1;
    int most_blocks = 1;
    const char* network = nullptr;
  };

  /// Throws TransportError if the library is missing or too old.
  NcclLibrary();

  /// Throws TransportError, naming `call`, unless `status` is success or says that the call goes on.
  void check(int status, const char* call) const;

  int (*get_unique_id)(UniqueId*) = nullptr;
  int (*init_rank)(Comm*, int ranks, UniqueId, int rank, Config*) = nullptr;
  int (*get_async_error)(Comm, int*) = nullptr;
  int (*abort)(Comm) = nullptr;
  int (*group_start)() = nullptr;
  int (*group_end)() = nullptr;
  int (*send)(const void*, std::size_t count, int type, int peer, Comm, cudaStream_t) = nullptr;
  int (*receive)(void*, std::size_t count, int type, int peer, Comm, cudaStream_t) = nullptr;
  int (*broadcast)(const void*, void*, std::size_t count, int type, int root, Comm, cudaStream_t) = nullptr;

 private:
  template <class Function>
  void find(Function*& function, const char* name) const;

  std::unique_ptr<void, int (*)(void*)> library_;
  const char* (*error_text_)(int) = nullptr;
};

}  // namespace tandem::cuda
