// OpenBLAS's OpenMP build disregards its own thread count, and asks the OpenMP runtime at every call.
// That count belongs to the calling thread, so SerialBlas cannot set it for the workers.
#pragma once

#include <dlfcn.h>

namespace tandem::host {

/// While it lives, OpenBLAS starts no OpenMP team from this thread.
class SerialOpenMp {
 public:
  SerialOpenMp() {
    if (runtime().get_threads != nullptr) threads_before_ = runtime().get_threads();
    if (threads_before_ > 1) runtime().set_threads(1);
  }
  ~SerialOpenMp() {
    if (threads_before_ > 1) runtime().set_threads(threads_before_);
  }
  SerialOpenMp(const SerialOpenMp&) = delete;
  SerialOpenMp& operator=(const SerialOpenMp&) = delete;

 private:
  // Looked up, not linked: it must be the runtime that OpenBLAS brought along, if it brought one.
  struct Runtime {
    int (*get_threads)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
    void (*set_threads)(int) = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  };

  static const Runtime& runtime() {
    static const Runtime found;
    return found;
  }

  int threads_before_ = 1;
};

}  // namespace tandem::host
