// The rules about devices and launchers, on recorded facts.
#include "helpers.hpp"
#include "machine/device_rule.hpp"
#include "machine/launch.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

using namespace std::string_literals;

void plug_in(const FakeRoot& root, const std::string& id, const std::string& vendor,
             const std::string& kind) {
  root.write("sys/bus/pci/devices/" + id + "/vendor", vendor + "\n");
  root.write("sys/bus/pci/devices/" + id + "/class", kind + "\n");
}

GpuFacts without_gpus(const FakeRoot& root, const Environment& environment = {}) {
  return gather_gpu_facts({.built_with_cuda = true, .failure = "CUDA's reason"}, environment, root.path());
}

std::string device_refusal(Device asked, const GpuFacts& facts, bool some_rank_has_gpu = false) {
  return refusal([&] { check_device(asked, facts, some_rank_has_gpu); });
}

std::string world_refusal(const Environment& environment, int size = 1) {
  return refusal([&] { check_world_size(environment, size); });
}

// The CPUs of a rank that starts on `cpus`, below a shell and an mpirun that may use CPUs 0-5 of 8.
std::vector<int> usable(std::vector<int> cpus, Environment environment, const std::string& options = "",
                        Bind bind = Bind::Auto) {
  const FakeRoot root;
  root.write("proc/self/cmdline", "/opt/xhpl\0-N\0quick"s);
  root.write("proc/self/status", "PPid:\t20\n");
  root.write("proc/20/comm", "sh\n");
  root.write("proc/20/status", "PPid:\t10\nCpus_allowed_list:\t0\n");
  root.write("proc/10/comm", "prterun\n");
  root.write("proc/10/cmdline", "mpirun\0"s + options);
  root.write("proc/10/status", "PPid:\t0\nCpus_allowed_list:\t0-5\n");
  environment.emplace("OMPI_COMM_WORLD_SIZE", "1");
  environment.emplace("OMPI_COMMAND", "xhpl");
  return usable_cpus(observe_start(std::move(cpus), environment, root.path()), 0,
                     synthetic_topology("pack:2 core:2 pu:2"), bind);
}

}  // namespace

TEST_CASE("A machine without a GPU runs on its CPUs, unless one was expected") {
  const FakeRoot root;
  plug_in(root, "0000:07:00.0", "0x102b", "0x030000");  // the management VGA chip
  plug_in(root, "0000:61:00.0", "0x10de", "0x068000");  // an NVSwitch
  const GpuFacts facts = without_gpus(root);
  CHECK(!check_device(Device::Auto, facts, false));
  CHECK(mentions(device_refusal(Device::Gpu, facts), "--device gpu was given"));
  CHECK(mentions(device_refusal(Device::Auto, facts, true), "other ranks have a GPU"));
}

TEST_CASE("A GPU that cannot be used stops the run with the likely fix") {
  const FakeRoot root;
  plug_in(root, "0000:3b:00.0", "0x10de", "0x030200");
  const auto message = [&](const Environment& environment) {
    return device_refusal(Device::Auto, without_gpus(root, environment));
  };
  CHECK(mentions(message({}), "CUDA's reason"));
  CHECK(mentions(message({}), "--device cpu"));
  CHECK(mentions(message({}), "load NVIDIA's driver"));
  root.write("proc/driver/nvidia/version", "470");
  CHECK(mentions(message({}), "CUDA version"));
  CHECK(mentions(message({{"CUDA_VISIBLE_DEVICES", ""}}), "CUDA_VISIBLE_DEVICES is \"\""));
  CHECK(mentions(message({{"SLURM_JOB_ID", "7"}}), "--gpus-per-node"));
  CHECK(mentions(message({{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_GPUS", "0"}}), "CUDA version"));
  root.write(".dockerenv", "");
  CHECK(mentions(message({}), "--gpus all"));
  CHECK(!check_device(Device::Cpu, without_gpus(root), true));
}

TEST_CASE("A build without CUDA remarks on a GPU, and a usable GPU needs no remark") {
  CHECK(mentions(check_device(Device::Auto, {.on_bus = true}, false).value_or(""), "no CUDA"));
  CHECK(mentions(device_refusal(Device::Gpu, {.on_bus = true}), "-DTANDEM_CUDA=ON"));
  CHECK(!check_device(Device::Gpu, {.built_with_cuda = true, .usable = true}, true));
}

TEST_CASE("Several tasks with a world of one are an error") {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) {
    CHECK(mentions(world_refusal({{variable, "2"}}), variable + "=2"s));
    CHECK(world_refusal({{variable, "2"}}, 2).empty());
  }
  CHECK(world_refusal({}).empty());
  CHECK(world_refusal({{"PMIX_RANK", "0"}}).empty());
  CHECK(world_refusal({{"SLURM_JOB_ID", "7"}, {"SLURM_NTASKS", "4"}}).empty());
  CHECK(world_refusal({{"SLURM_STEP_NUM_TASKS", "4"}, {"OMPI_COMM_WORLD_SIZE", "1"}}).empty());
  CHECK(
      world_refusal({{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PTY_PORT", "1"}}).empty());
}

TEST_CASE("OMP_NUM_THREADS counts only as a positive number") {
  CHECK(omp_threads({{"OMP_NUM_THREADS", "6"}}).value_or(0) == 6);
  CHECK(omp_threads({{"OMP_NUM_THREADS", "4,2"}}).value_or(0) == 4);
  for (const char* value : {"", "0", "-1", "many", "99999999999"})
    CHECK(!omp_threads({{"OMP_NUM_THREADS", value}}));
}

TEST_CASE("Open MPI's default binding is widened to the launcher's CPUs") {
  CHECK(usable({0, 1}, {}) == sequence(0, 5));
  CHECK(usable({4, 5, 6, 7}, {}) == sequence(0, 5));
  CHECK(usable({0, 1}, {{"OMPI_MCA_rmaps_base_mapping_policy", "ppr:1:node"}}) == sequence(0, 5));
  CHECK(usable({0, 1}, {{"OMPI_COMMAND", "nsys"}}) == sequence(0, 5));

  const Start hidden_launcher{.cpus = {0}, .by_open_mpi = true};
  CHECK(usable_cpus(hidden_launcher, 0, synthetic_topology("core:4 pu:1"), Bind::Auto) == sequence(0, 3));
}

TEST_CASE("A binding that somebody chose is kept") {
  const std::vector core{0, 1};
  CHECK(usable(core, {}, "", Bind::Keep) == core);
  CHECK(usable(core, {}, "--bind-to") == core);
  CHECK(usable(core, {{"OMPI_MCA_hwloc_base_binding_policy", "core"}}) == core);
  CHECK(usable(core, {{"OMPI_MCA_rmaps_base_mapping_policy", "slot:PE=1"}}) == core);
  CHECK(usable(core, {{"OMPI_COMMAND", "taskset"}}) == core);
  CHECK(usable(core, {{"OMPI_COMMAND", "env"}, {"OMPI_ARGV", "A=1 numactl -C 0,1 xhpl"}}) == core);
  CHECK(usable(sequence(0, 3), {{"OMPI_COMMAND", "wrapper.sh"}}) == sequence(0, 3));
  CHECK(usable({2, 3}, {{"OMPI_COMMAND", "wrapper.sh"}}) == sequence(2, 3));

  const Start by_srun = observe_start(core, {{"SLURM_JOB_ID", "7"}}, FakeRoot().path());
  CHECK(usable_cpus(by_srun, 0, synthetic_topology("core:4 pu:2"), Bind::Auto) == core);
}

TEST_CASE("Lists of CPUs are read strictly and written briefly") {
  CHECK(parse_list("8,0-2,1\n").value_or(std::vector<int>{}) == std::vector{0, 1, 2, 8});
  for (const char* bad : {"", "1,", "3-1", "-1", "1-", "1-2-3", "0x1", "1 2", "0-4000000000"})
    CHECK(!parse_list(bad));
  CHECK(format_list({9, 0, 1, 2, 5, 8}) == "0-2,5,8-9");
  CHECK(format_list(sequence(8, 32, 8)) == "8,16,...,32");
  CHECK(format_list({}).empty());
}

}  // namespace tandem::machine::test
