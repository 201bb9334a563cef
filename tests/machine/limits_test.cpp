#include "machine/limits.hpp"

#include "helpers.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

constexpr Index kAvailable = Index{800} << 30;

void write_meminfo(const FakeRoot& root) {
  root.write("proc/meminfo", "MemTotal: 999999999 kB\nMemFree: 5 kB\nMemAvailable:   838860800 kB\n");
}

void mount_version_2(const FakeRoot& root) {
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
}

}  // namespace

TEST_CASE("Without cgroups the kernel's estimate holds") {
  const FakeRoot root;
  CHECK_THROWS_AS(available_memory(root.path()), std::runtime_error);
  write_meminfo(root);
  CHECK(available_memory(root.path()) == kAvailable);
  CHECK(!cpu_quota(root.path()));
}

TEST_CASE("The tightest version 2 cgroup on the way up limits memory") {
  const FakeRoot root;
  write_meminfo(root);
  mount_version_2(root);
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  CHECK(available_memory(root.path()) == kAvailable);

  root.write("sys/fs/cgroup/job/step/memory.max", "9000\n");
  root.write("sys/fs/cgroup/job/memory.max", "10000\n");
  root.write("sys/fs/cgroup/job/memory.current", "7000\n");
  CHECK(available_memory(root.path()) == 3000);

  root.write("sys/fs/cgroup/job/memory.stat",
             "file 6000\nshmem 3000\ninactive_file 2000\nactive_file 1000\n");
  CHECK(available_memory(root.path()) == 6000);

  root.write("sys/fs/cgroup/job/memory.high", "3000\n");
  CHECK(available_memory(root.path()) == 0);
}

TEST_CASE("A container's version 1 cgroups are found where their subtree is mounted") {
  const FakeRoot root;
  write_meminfo(root);
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/a:b\n2:cpu,cpuacct:/docker/a:b\n0::/\n");
  root.write("proc/self/mountinfo",
             "40 36 0:36 /docker/a:b /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
             "41 36 0:36 /elsewhere /mnt ro - cgroup cgroup rw,memory\n"
             "42 36 0:37 /docker/a:b /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
  root.write("mnt/memory.limit_in_bytes", "1\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  CHECK(available_memory(root.path()) == kAvailable);
  CHECK(!cpu_quota(root.path()));

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "5000\n");
  root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1500\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "250000\n");
  CHECK(available_memory(root.path()) == 4500);
  CHECK(cpu_quota(root.path()).value_or(0) == 2.5);
}

TEST_CASE("The tightest version 2 cgroup on the way up limits CPU time") {
  const FakeRoot root;
  mount_version_2(root);
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  CHECK(!cpu_quota(root.path()));
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/job/cpu.max", "200000 50000\n");
  CHECK(cpu_quota(root.path()).value_or(0) == 4);
}

TEST_CASE("GPU memory that appears as a NUMA node is not host memory") {
  const FakeRoot root;
  write_meminfo(root);
  root.write("sys/devices/system/node/online", "0,255\n");
  root.write("sys/devices/system/node/node0/cpulist", "0-87\n");
  root.write("sys/devices/system/node/node0/meminfo", "Node 0 MemFree: 999 kB\n");
  root.write("sys/devices/system/node/node255/cpulist", "\n");
  root.write("sys/devices/system/node/node255/meminfo",
             "Node 255 MemTotal: 20 kB\nNode 255 MemFree: 16 kB\n");
  CHECK(available_memory(root.path()) == kAvailable - 16384);
}

}  // namespace tandem::machine::test
