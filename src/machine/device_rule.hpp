// Whether a run uses GPUs. A run on the CPUs of a GPU machine gives a score many times too low, so it
// must not happen by accident.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "machine/site.hpp"
#include "machine/text.hpp"

namespace tandem::machine {

/// What one rank can find out about its GPUs.
struct GpuFacts {
  bool built_with_cuda = false;
  bool usable = false;  ///< CUDA offers at least one GPU
  std::string failure;  ///< CUDA's reason if it does not
  bool on_bus = false;
  bool driver_loaded = false;
  bool in_container = false;
  bool in_job_without_gpus = false;
  std::optional<std::string> visible_devices;  ///< CUDA_VISIBLE_DEVICES
};

/// `root` is where /proc and /sys are found.
GpuFacts gather_gpu_facts(const GpuSurvey& survey, const Environment& environment,
                          const std::filesystem::path& root);

/// NVSwitches and the cards' audio functions have NVIDIA's vendor id too, but are not display devices.
constexpr bool is_nvidia_gpu(unsigned vendor, unsigned base_class) {
  return vendor == 0x10de && base_class == 3;
}

/// Throws SiteError, with the likely fix, if this rank should have a GPU and has none. Returns a notice
/// if it may go ahead on the CPUs although there is one.
std::optional<std::string> check_device(Device asked, const GpuFacts& facts, bool some_rank_has_gpu);

}  // namespace tandem::machine
