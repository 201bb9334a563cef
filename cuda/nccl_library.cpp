#include "cuda/nccl_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "tandem/transport.hpp"

namespace tandem::cuda {

template <class Function>
void NcclLibrary::find(Function*& function, const char* name) const {
  function = reinterpret_cast<Function*>(dlsym(library_.get(), name));
  if (function == nullptr) throw TransportError(fmt::format("libnccl.so.2 has no {}", name));
}

// The library stays mapped, since it leaves threads behind.
NcclLibrary::NcclLibrary() : library_(dlopen("libnccl.so.2", RTLD_LAZY | RTLD_NODELETE), dlclose) {
  if (!library_) throw TransportError("libnccl.so.2 cannot be loaded");
  int (*get_version)(int*) = nullptr;
  find(get_version, "ncclGetVersion");
  find(error_text_, "ncclGetErrorString");
  int version = 0;
  check(get_version(&version), "ncclGetVersion");
  if (version < kOldestVersion) throw TransportError("NCCL is older than 2.17");

  find(get_unique_id, "ncclGetUniqueId");
  find(init_rank, "ncclCommInitRankConfig");
  find(get_async_error, "ncclCommGetAsyncError");
  find(abort, "ncclCommAbort");
  find(group_start, "ncclGroupStart");
  find(group_end, "ncclGroupEnd");
  find(send, "ncclSend");
  find(receive, "ncclRecv");
  find(broadcast, "ncclBroadcast");
}

void NcclLibrary::check(int status, const char* call) const {
  if (status != kSuccess && status != kInProgress)
    throw TransportError(fmt::format("{} failed: {}", call, error_text_(status)));
}

}  // namespace tandem::cuda
