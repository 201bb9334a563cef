#include "machine/health.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <sys/auxv.h>

#include "machine/agreement.hpp"
#include "machine/text.hpp"

namespace tandem::machine {
namespace {

// OpenBLAS's kernels by the instructions that their DGEMM uses, from the oldest on each architecture.
constexpr std::string_view kKernelGenerations[] = {
    "Katmai Prescott Atom Core2 Penryn Dunnington Nehalem Opteron Opteron_SSE3 Barcelona Nano Bobcat",
    "Sandybridge Bulldozer Piledriver Steamroller",
    "Haswell Zen Excavator",
    "SkylakeX Cooperlake SapphireRapids",
    "POWER6",
    "POWER8",
    "POWER9",
    "POWER10"};

// A build for a single CPU spells its kernel in capitals.
std::optional<Index> generation_of(const std::string& kernel) {
  for (Index generation = 0; generation < std::ssize(kKernelGenerations); ++generation) {
    for (const std::string& name : split(kKernelGenerations[generation], ' ')) {
      if (strcasecmp(name.c_str(), kernel.c_str()) == 0) return generation;
    }
  }
  return std::nullopt;
}

std::string best_kernel() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2")) return "Haswell";
  if (__builtin_cpu_supports("avx")) return "Sandybridge";
#elif defined(__powerpc64__)
  const auto* platform = reinterpret_cast<const char*>(getauxval(AT_PLATFORM));
  if (platform != nullptr && generation_of(platform)) return platform;
#endif
  return "";
}

}  // namespace

BlasFacts gather_blas_facts() {
  return {.kernel = host_blas().kernel,
          .best_kernel = best_kernel(),
          .forced = !value_of(current_environment(), "OPENBLAS_CORETYPE").empty()};
}

std::optional<std::string> blas_finding(const BlasFacts& facts) {
  const auto used = generation_of(facts.kernel);
  const auto best = generation_of(facts.best_kernel);
  if (!used || !best || *used >= *best) return std::nullopt;
  const auto fault = fmt::format(
      "OpenBLAS runs its {} kernel, which leaves this CPU's newest instructions unused", facts.kernel);
  if (facts.forced)
    return fmt::format("{}, and OPENBLAS_CORETYPE is set. Unset it, or set it to {}.", fault,
                       facts.best_kernel);
  return fmt::format("{}. Set OPENBLAS_CORETYPE={}, or use a newer OpenBLAS built with DYNAMIC_ARCH=1.",
                     fault, facts.best_kernel);
}

std::vector<std::string> gpu_findings(const GpuReading& reading, Index own_ranks) {
  std::vector<std::string> findings;
  // Processes are counted and not matched by id: in a container the driver has other ids for this job's.
  if (const Index others = reading.processes.value_or(0) - own_ranks; others > 0) {
    findings.push_back(fmt::format(
        "{} outside this job {} the GPU open, and can take its time and memory. Look with "
        "nvidia-smi on the host, or choose another GPU.",
        others == 1 ? "A process" : fmt::format("{} processes", others), others == 1 ? "has" : "have"));
  }
  if (reading.limit_watts && reading.default_limit_watts > reading.limit_watts) {
    findings.push_back(
        fmt::format("The power limit is {0} W, below the default of {1} W, which lowers the clock under "
                    "load. An administrator can restore it with nvidia-smi -pl {1}.",
                    *reading.limit_watts, *reading.default_limit_watts));
  }
  if (reading.thermal_slowdown.value_or(false)) {
    findings.emplace_back(
        "The GPU is too hot and has lowered its clock. Check the fans, the heat sink and the inlet "
        "temperature.");
  }
  if (reading.power_brake.value_or(false)) {
    findings.emplace_back(
        "The system has applied the GPU's power brake, which at least halves its clock. Check the power "
        "supplies and their cables.");
  }
  return findings;
}

std::vector<std::string> check_health(const Communicator& world, const Site& site) {
  const Index nodes = world.reduce(site.node, Reduction::Max) + 1;
  std::vector<std::string> notices;
  if (const auto finding = blas_finding(gather_blas_facts())) notices.push_back(*finding);
  if (site.gpu) {
    for (const std::string& finding : gpu_findings(GpuSensors(site.gpu->pci_id).read(), site.ranks_on_gpu))
      notices.push_back(fmt::format("GPU {}: {}", site.gpu->pci_id, finding));
  }
  return merge_notices(world, notices, site.node, nodes);
}

}  // namespace tandem::machine
