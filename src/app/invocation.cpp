#include "app/invocation.hpp"

#include <unistd.h>

#include <algorithm>

#include "app/build_info.hpp"
#include "grid/communicator.hpp"

namespace tandem {
namespace {

// Results files are passed around, so this names what affects speed and leaves out the rest of SLURM_ and
// OMPI_, where there are tokens and keys.
constexpr std::string_view kRecordedPrefixes[] = {
    "OMP_",           "OPENBLAS_",    "GOTO_",           "CUDA_",         "CUBLAS_",
    "NCCL_",          "UCX_",         "MPICH_",          "I_MPI_",        "FI_PROVIDER",
    "OMPI_MCA_btl",   "OMPI_MCA_pml", "OMPI_MCA_mtl",    "OMPI_MCA_coll", "OMPI_MCA_hwloc",
    "OMPI_MCA_rmaps", "SLURM_JOB_",   "SLURM_CPU",       "SLURM_GPU",     "SLURM_NTASKS",
    "PBS_JOBID",      "LSB_JOBID",    "LD_LIBRARY_PATH", "LD_PRELOAD",    "LOADEDMODULES"};

std::map<std::string, std::string> relevant_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos &&
        std::ranges::any_of(kRecordedPrefixes,
                            [&](std::string_view prefix) { return text.starts_with(prefix); })) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::string mpi_library() {
  // Name and version come first; the rest is a page of build details.
  std::string name = mpi_library_version();
  name.resize(std::min(name.find_first_of(",\n"), name.size()));
  std::ranges::replace(name, '\t', ' ');
  return name;
}

}  // namespace

Provenance describe_invocation(const std::vector<std::string>& arguments) {
  return {.start = std::chrono::system_clock::now(),
          .build = {std::string(build_info::version()), std::string(build_info::commit()),
                    std::string(build_info::compiler()), mpi_library()},
          .command = arguments,
          .environment = relevant_environment()};
}

}  // namespace tandem
