// Binds threads and memory, and reads the result back. These are Linux's own calls: hwloc's would have
// every rank discover the machine, where one rank per node is enough.
#pragma once

#include <optional>
#include <vector>

namespace tandem::machine {

/// The CPUs that the calling thread may run on.
std::vector<int> thread_cpus();

/// These throw std::runtime_error unless the kernel then reports exactly the sorted `cpus`.
void bind_this_thread(const std::vector<int>& cpus);
void bind_all_threads(const std::vector<int>& cpus);

/// Lowers the calling thread's priority for good, so that it gets a tenth of a CPU that another wants.
void give_way();

/// The NUMA nodes of the calling thread's memory policy; nothing if it has none, or may not ask.
std::optional<std::vector<int>> memory_policy_nodes();

/// Takes the memory of the calling thread, and of those that it starts, from the sorted `nodes` in
/// turn, and from others once they are full. Throws std::runtime_error if the kernel does not agree.
void prefer_memory(const std::vector<int>& nodes);

}  // namespace tandem::machine
