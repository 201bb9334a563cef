// If OMP_PROC_BIND or OMP_PLACES is set, the OpenMP runtime that OpenBLAS may bring along binds the process
// to one place as it loads, and the rank would seem to have one core. This undoes that before main.
#include <sched.h>

#include <array>

namespace {

std::array<cpu_set_t, 8> start_mask;  // room for the kernel's 8192 CPUs
bool saved = false;

// Sanitizers are not ready this early.
__attribute__((no_sanitize("address", "thread"))) void save() {
  saved = sched_getaffinity(0, sizeof start_mask, reinterpret_cast<cpu_set_t*>(&start_mask)) == 0;
}

// The loader runs a program's .preinit_array before its libraries' constructors, and its own after them.
[[gnu::used, gnu::section(".preinit_array")]] void (*const save_first)() = save;

// A failure leaves the narrow mask, which placement then reports.
[[gnu::constructor]] void restore() {
  if (saved) sched_setaffinity(0, sizeof start_mask, start_mask.data());
}

}  // namespace
