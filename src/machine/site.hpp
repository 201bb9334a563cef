// Where a rank runs: its GPU, cores and memory. This is all that other layers need of src/machine.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "grid/communicator.hpp"
#include "tandem/hardware.hpp"

namespace tandem::machine {

enum class Device { Auto, Cpu, Gpu };

enum class Bind {
  Auto,  ///< widen a binding that the launcher made by default, and keep any other
  Keep,  ///< stay on the CPUs that the rank started on
};

struct SiteOptions {
  Device device = Device::Auto;
  std::optional<int> threads;  ///< compute threads per rank, >= 1; else OMP_NUM_THREADS, else the cores
  int threads_per_core = 1;    ///< >= 1
  Bind bind = Bind::Auto;

  /// One entry for each rank of a node, between colons; empty lets the planner choose.
  std::string gpu_affinity;  ///< CUDA ordinals: "0:1:2:3"
  std::string cpu_affinity;  ///< CPU lists: "0-15:16-23,32-39"
  std::string mem_affinity;  ///< NUMA node lists: "0:0:1:1"
};

/// A fault of the options, the launch or the machine. A collective function throws it on every rank,
/// with the same text, which names host and rank: print it once, finalise MPI and exit with 1.
class SiteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Site {
  Resources resources;     ///< for the Solver
  std::optional<Gpu> gpu;  ///< on all ranks or on none
  GpuSurvey survey;        ///< with Device::Cpu, only built_with_cuda is filled in
  int ranks_on_gpu = 0;    ///< this one included; they divide its memory. 0 without a GPU

  /// The driver's, if the compute thread there is to give way to it.
  std::optional<int> yielding_cpu;

  std::string host;
  std::string cpu_model;
  int node = 0;  ///< shared by the ranks of one node: 0, 1, ... in the order of their lowest ranks
  int ranks_on_node = 1;
  Index node_memory_bytes = 0;  ///< what all of the node's ranks together can still allocate

  /// Sentences for the run's header, each on one line, from all nodes; the same on every rank.
  std::vector<std::string> notices;
};

/// Collective. Checks the launch, chooses each rank's GPU, cores and memory, and binds the calling
/// thread and its memory. Call it once, from the main thread, before making a Solver.
Site settle(const Communicator& world, const SiteOptions& options);

/// For Resources::bind_thread: puts each compute thread on its one of `cpus`.
std::function<void(int)> thread_binder(const Site& site, std::vector<int> cpus);

/// Whether a run on this machine would compute on GPUs. Needs no MPI and reports no fault: Device::Gpu
/// is always true, so that a dry run on a login node can size a GPU job.
bool would_use_gpu(Device device);

struct RankPlace {
  int rank = 0;
  std::string host;                ///< empty in a plan for another machine
  std::optional<std::string> gpu;  ///< its PCI id
  Index visible_gpus = 0;          ///< those that it could choose from
  std::vector<int> compute_cpus;   ///< the OS index of each compute thread's PU
  int driver_cpu = 0;              ///< that of the thread which drives the GPU and MPI
  std::vector<int> numa;           ///< OS indices of the nodes that its memory comes from first
  std::string nic;                 ///< the nearest network device; empty if none is known
};

struct Placement {
  std::vector<RankPlace> ranks;
  std::vector<std::string> notices;
};

/// Collective. The plan that settle() would apply to this launch; the same on every rank.
Placement plan_launch(const Communicator& world, const SiteOptions& options);

/// The plan for `ranks` ranks on the node that an hwloc XML file describes, with the GPUs given by
/// their PCI ids in CUDA's order. Needs no MPI. Throws SiteError for a bad file, id or option.
Placement plan_topology(const std::string& xml_file, int ranks, const std::vector<std::string>& gpus,
                        const SiteOptions& options);

/// A row for each rank and then the notices; ends with a newline.
std::string placement_table(const Placement& placement);

/// {"ranks": [{"rank", "gpu", "cpus", "numa", ...}], "notices": [...]}; ends with a newline.
std::string placement_json(const Placement& placement);

}  // namespace tandem::machine
