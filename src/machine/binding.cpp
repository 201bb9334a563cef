#include "machine/binding.hpp"

#include <fmt/core.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <system_error>

#include "machine/text.hpp"

namespace tandem::machine {
namespace {

// The kernel's form for sets of CPUs and of NUMA nodes. It has at most 8192 CPUs; cpu_set_t holds 1024.
constexpr unsigned long kMaskBits = 8192;
constexpr unsigned long kWordBits = std::numeric_limits<unsigned long>::digits;
using Mask = std::array<unsigned long, kMaskBits / kWordBits>;

Mask mask_of(const std::vector<int>& numbers) {
  Mask mask{};
  for (const int number : numbers) mask.at(number / kWordBits) |= 1UL << (number % kWordBits);
  return mask;
}

std::vector<int> members(const Mask& mask) {
  std::vector<int> numbers;
  for (unsigned long bit = 0; bit < kMaskBits; ++bit) {
    if (((mask[bit / kWordBits] >> (bit % kWordBits)) & 1UL) != 0) numbers.push_back(static_cast<int>(bit));
  }
  return numbers;
}

[[noreturn]] void fail(int error, const std::string& action) {
  throw std::system_error(error, std::generic_category(), "cannot " + action);
}

constexpr long kThisThread = 0;

void set_cpus(long thread, const std::vector<int>& cpus) {
  const Mask mask = mask_of(cpus);
  if (syscall(SYS_sched_setaffinity, thread, sizeof mask, mask.data()) == 0) return;
  const int error = errno;
  if (error != ESRCH) fail(error, "bind a thread to CPUs " + format_list(cpus));  // ESRCH: it has ended
}

}  // namespace

std::vector<int> thread_cpus() {
  Mask mask{};
  if (syscall(SYS_sched_getaffinity, kThisThread, sizeof mask, mask.data()) < 0) {
    const int error = errno;
    fail(error, "read a thread's CPU mask");
  }
  return members(mask);
}

void bind_this_thread(const std::vector<int>& cpus) {
  set_cpus(kThisThread, cpus);
  // The kernel silently drops the CPUs that the cgroup forbids.
  if (const auto bound = thread_cpus(); bound != cpus) {
    throw std::runtime_error(fmt::format("a thread that was bound to CPUs {} is on CPUs {}",
                                         format_list(cpus), format_list(bound)));
  }
}

void bind_all_threads(const std::vector<int>& cpus) {
  bind_this_thread(cpus);
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    set_cpus(std::stol(thread.path().filename()), cpus);
  }
}

// On Linux this holds for one thread. Where it is refused, the run is only slower.
void give_way() {
  constexpr int kTenthOfTheWeight = 10;
  [[maybe_unused]] const int niceness = nice(kTenthOfTheWeight);
}

std::optional<std::vector<int>> memory_policy_nodes() {
  int mode = MPOL_DEFAULT;
  Mask mask{};
  if (syscall(SYS_get_mempolicy, &mode, mask.data(), kMaskBits, nullptr, 0UL) != 0 || mode == MPOL_DEFAULT) {
    return std::nullopt;
  }
  return members(mask);
}

void prefer_memory(const std::vector<int>& nodes) {
  // Unlike MPOL_BIND, both fall back on other nodes. A preference holds only one node before Linux 5.15.
  const long mode = nodes.size() == 1 ? MPOL_PREFERRED : MPOL_INTERLEAVE;
  const Mask mask = mask_of(nodes);
  const auto action = "place memory on NUMA nodes " + format_list(nodes);
  if (syscall(SYS_set_mempolicy, mode, mask.data(), kMaskBits) != 0) fail(errno, action);
  if (memory_policy_nodes() != nodes) throw std::runtime_error("the cgroup does not let a rank " + action);
}

}  // namespace tandem::machine
