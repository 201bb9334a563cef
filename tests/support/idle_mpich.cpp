// Debian's MPICH waits by polling UCX and never yields, so a test with more ranks than cores would pay a
// time slice for every message. Linked into a test program, this takes the place of that poll.
#include <dlfcn.h>

#include <thread>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto poll = reinterpret_cast<decltype(&ucp_worker_progress)>(dlsym(RTLD_NEXT, __func__));
  const unsigned events = poll(worker);
  if (events == 0) std::this_thread::yield();
  return events;
}
