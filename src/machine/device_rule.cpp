#include "machine/device_rule.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace tandem::machine {
namespace {

namespace fs = std::filesystem;

unsigned read_hex(const fs::path& file) {
  return static_cast<unsigned>(std::strtoul(read_file(file).c_str(), nullptr, 16));
}

bool gpu_on_bus(const fs::path& root) {
  std::error_code no_bus;  // some sandboxes show none
  for (const auto& device : fs::directory_iterator(root / "sys/bus/pci/devices", no_bus)) {
    if (is_nvidia_gpu(read_hex(device.path() / "vendor"), read_hex(device.path() / "class") >> 16U))
      return true;
  }
  return false;
}

bool present(const fs::path& file) {
  std::error_code hidden;
  return fs::exists(file, hidden);
}

std::string likely_fix(const GpuFacts& facts) {
  if (!facts.built_with_cuda) return "Rebuild with the CUDA toolkit installed (cmake -DTANDEM_CUDA=ON)";
  if (facts.in_job_without_gpus) return "The job has no GPU: ask for one, as with --gpus-per-node";
  if (facts.visible_devices) {
    return fmt::format("CUDA_VISIBLE_DEVICES is \"{}\": unset it or name a GPU of this node",
                       *facts.visible_devices);
  }
  if (facts.in_container) {
    return "Start the container with the GPUs and their driver (docker --gpus all, apptainer --nv)";
  }
  if (!facts.on_bus) return "No NVIDIA GPU is on this node's PCI bus: use other nodes";
  if (!facts.driver_loaded) return "Install or load NVIDIA's driver, until nvidia-smi lists the GPU";
  return "Check that nvidia-smi lists the GPU, and a CUDA version no older than this build's";
}

}  // namespace

GpuFacts gather_gpu_facts(const GpuSurvey& survey, const Environment& environment, const fs::path& root) {
  GpuFacts facts{
      .built_with_cuda = survey.built_with_cuda, .usable = !survey.gpus.empty(), .failure = survey.failure};
  if (facts.usable) return facts;
  facts.on_bus = gpu_on_bus(root);
  facts.driver_loaded = present(root / "proc/driver/nvidia/version");
  facts.in_container =
      present(root / ".dockerenv") || present(root / "run/.containerenv") || present(root / ".singularity.d");
  facts.in_job_without_gpus = environment.contains("SLURM_JOB_ID") &&
                              !environment.contains("SLURM_JOB_GPUS") &&
                              !environment.contains("SLURM_STEP_GPUS");
  if (environment.contains("CUDA_VISIBLE_DEVICES")) {
    facts.visible_devices = value_of(environment, "CUDA_VISIBLE_DEVICES");
  }
  return facts;
}

std::optional<std::string> check_device(Device asked, const GpuFacts& facts, bool some_rank_has_gpu) {
  if (asked == Device::Cpu || facts.usable) return std::nullopt;

  const auto refuse = [&](std::string_view situation) {
    const std::string cause = facts.built_with_cuda ? facts.failure : "this build has no CUDA";
    return SiteError(fmt::format("{} ({}). {}. To run on the CPUs, pass --device cpu.", situation, cause,
                                 likely_fix(facts)));
  };
  if (some_rank_has_gpu) throw refuse("other ranks have a GPU, but this one has none");
  if (asked == Device::Gpu) throw refuse("--device gpu was given, but there is no usable GPU");
  if (!facts.on_bus) return std::nullopt;
  if (facts.built_with_cuda) throw refuse("an NVIDIA GPU is on the PCI bus, but cannot be used");
  return fmt::format("An NVIDIA GPU stays idle, since this build has no CUDA. {}.", likely_fix(facts));
}

}  // namespace tandem::machine
