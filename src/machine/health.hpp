// The findings that need no measurement, and so are in every run's header as well as in the doctor's report.
// Like those of advice.hpp, the sentences name no rank, so that equal ones can be merged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/nvml.hpp"
#include "machine/site.hpp"

namespace tandem::machine {

struct BlasFacts {
  std::string kernel;       ///< that OpenBLAS runs
  std::string best_kernel;  ///< the first one to use all of this CPU's instructions; empty if unknown
  bool forced = false;      ///< OPENBLAS_CORETYPE is set
};

BlasFacts gather_blas_facts();

std::optional<std::string> blas_finding(const BlasFacts& facts);

/// What holds whether the GPU is busy or idle. `own_ranks` of this job had it open during the reading.
std::vector<std::string> gpu_findings(const GpuReading& reading, Index own_ranks);

/// Collective. All ranks' findings, merged. Call it once every rank has opened its GPU.
std::vector<std::string> check_health(const Communicator& world, const Site& site);

}  // namespace tandem::machine
