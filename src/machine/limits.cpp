#include "machine/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "machine/text.hpp"

namespace tandem::machine {
namespace {

namespace fs = std::filesystem;

constexpr Index kKibibyte = 1024;

bool lists(std::string_view commas, std::string_view name) {
  const auto names = split(commas, ',');
  return std::ranges::contains(names, name);
}

// This process's cgroup in version 1's hierarchy for `controller`. Version 2's names no controller.
std::optional<fs::path> own_cgroup(const fs::path& root, std::string_view controller) {
  for (const auto& line : split(read_file(root / "proc/self/cgroup"), '\n')) {
    const auto fields = split(line, ':');  // id:controllers:path, and the path may have colons
    if (fields.size() >= 3 && lists(fields[1], controller)) {
      return line.substr(fields[0].size() + fields[1].size() + 2);
    }
  }
  return std::nullopt;
}

// The folders of this process's cgroups and of all their visible ancestors, in both versions.
std::vector<fs::path> cgroup_folders(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  for (const auto& line : split(read_file(root / "proc/self/mountinfo"), '\n')) {
    // id parent device subtree mount-point options [tags] - type source super-options
    const auto fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const auto& type = fields[fields.size() - 3];
    const bool version_1 = type == "cgroup" && lists(fields.back(), controller);
    if (!version_1 && type != "cgroup2") continue;
    const auto cgroup = own_cgroup(root, version_1 ? controller : "");
    if (!cgroup) continue;

    // A container mounts only its own subtree.
    const auto below = cgroup->lexically_relative(fields[3]);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / fs::path(fields[4]).relative_path());
    for (const auto& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

struct MemoryFiles {
  const char* limit;
  const char* usage;
  const char* stat_prefix;  // of the counters that include the cgroup's descendants
};

std::optional<Index> room_under(const fs::path& folder, const MemoryFiles& files) {
  const auto limit = parse_integer(read_file(folder / files.limit));  // nothing for "max"
  if (!limit) return std::nullopt;
  const auto stat = read_file(folder / "memory.stat");
  Index held = parse_integer(read_file(folder / files.usage)).value_or(0);
  // The kernel drops cached files before it kills anything.
  for (const char* cache : {"active_file", "inactive_file", "slab_reclaimable"}) {
    held -= parse_integer(word_after(stat, fmt::format("{}{}", files.stat_prefix, cache))).value_or(0);
  }
  return *limit - std::max<Index>(held, 0);
}

// On POWER9 and Grace the GPUs' memory appears as NUMA nodes without CPUs, and counts as available.
Index free_on_cpuless_nodes(const fs::path& root) {
  const auto nodes = root / "sys/devices/system/node";
  Index bytes = 0;
  for (const int node : parse_list(read_file(nodes / "online")).value_or(std::vector<int>{})) {
    const auto folder = nodes / fmt::format("node{}", node);
    if (parse_list(read_file(folder / "cpulist"))) continue;
    bytes += kKibibyte * parse_integer(word_after(read_file(folder / "meminfo"), "MemFree:")).value_or(0);
  }
  return bytes;
}

}  // namespace

Index available_memory(const fs::path& root) {
  const auto meminfo = root / "proc/meminfo";
  const auto kibibytes = parse_integer(word_after(read_file(meminfo), "MemAvailable:"));
  if (!kibibytes) throw std::runtime_error(fmt::format("cannot read MemAvailable in {}", meminfo.string()));

  Index bytes = *kibibytes * kKibibyte - free_on_cpuless_nodes(root);
  for (const auto& folder : cgroup_folders(root, "memory")) {
    // Above memory.high a process lives, but is throttled to a crawl.
    for (const MemoryFiles& files :
         {MemoryFiles{"memory.max", "memory.current", ""}, MemoryFiles{"memory.high", "memory.current", ""},
          MemoryFiles{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}}) {
      bytes = std::min(bytes, room_under(folder, files).value_or(bytes));
    }
  }
  return std::max<Index>(bytes, 0);
}

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  const auto consider = [&](std::string_view quota_text, std::string_view period_text) {
    const Index quota = parse_integer(quota_text).value_or(0);  // no quota is "max" or -1
    const Index period = parse_integer(period_text).value_or(0);
    if (quota <= 0 || period <= 0) return;
    const double cpus = static_cast<double>(quota) / static_cast<double>(period);
    tightest = std::min(cpus, tightest.value_or(cpus));
  };
  for (const auto& folder : cgroup_folders(root, "cpu")) {
    const auto version_2 = split(read_file(folder / "cpu.max"), ' ');
    consider(version_2.front(), version_2.back());
    consider(read_file(folder / "cpu.cfs_quota_us"), read_file(folder / "cpu.cfs_period_us"));
  }
  return tightest;
}

}  // namespace tandem::machine
