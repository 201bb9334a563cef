// What the launcher did to this process, and which of it the user meant.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "machine/site.hpp"
#include "machine/text.hpp"
#include "machine/topology.hpp"

namespace tandem::machine {

enum class Launcher { None, OpenMpi, Hydra, Slurm };

/// The innermost one: an mpirun inside a Slurm job is not Slurm.
Launcher launcher_of(const Environment& environment);

/// Under another MPI's launcher each task runs alone as rank 0 of 1. Throws SiteError for that.
void check_world_size(const Environment& environment, int world_size);

/// OMP_NUM_THREADS, unless it is unset or no positive number.
std::optional<int> omp_threads(const Environment& environment);

/// How a rank came to be on its CPUs.
struct Start {
  std::vector<int> cpus;
  bool by_open_mpi = false;
  bool binding_asked = false;      ///< by an option of mpirun, or a tool such as taskset on its line
  bool wrapped = false;            ///< mpirun started another program, which started this one
  std::vector<int> launcher_cpus;  ///< those of mpirun or its daemon; empty if it cannot be seen
};

/// `cpus` is the process's mask, and `root` is where /proc is found.
Start observe_start(std::vector<int> cpus, const Environment& environment, const std::filesystem::path& root);

/// The CPUs that a rank may use: the binding rule of docs/placement.md.
std::vector<int> usable_cpus(const Start& start, int local_rank, const Topology& topology, Bind bind);

/// A command that starts `ranks` ranks on each node, with `cpus` CPUs each and no binding.
std::string launch_line(Launcher launcher, Index ranks, Index cpus);

}  // namespace tandem::machine
