// How much memory and CPU time the kernel and this process's cgroups grant. `root` is where /proc and
// /sys are found: "/" outside tests.
#pragma once

#include <filesystem>
#include <optional>

#include "tandem/problem.hpp"

namespace tandem::machine {

/// The bytes that can be allocated without swapping or meeting a cgroup's limit. Throws
/// std::runtime_error if the kernel does not say.
Index available_memory(const std::filesystem::path& root);

/// The tightest quota of CPU time, in CPUs; nothing if there is none.
std::optional<double> cpu_quota(const std::filesystem::path& root);

}  // namespace tandem::machine
