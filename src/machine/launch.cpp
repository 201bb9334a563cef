#include "machine/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace tandem::machine {
namespace {

namespace fs = std::filesystem;

bool contains_any(std::string text, std::initializer_list<std::string_view> parts) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return text.contains(part); });
}

// Open MPI 4 passes mpirun's options on in variables, and both 4 and 5 take settings from them.
bool variables_ask_binding(const Environment& environment) {
  return std::any_of(environment.begin(), environment.end(), [](const auto& variable) {
    const auto& [name, value] = variable;
    if (!name.starts_with("OMPI_MCA_") && !name.starts_with("PRTE_MCA_")) return false;
    if (name.ends_with("_mapping_policy")) return contains_any(value, {"pe=", "pe-list=", "rankfile"});
    return contains_any(name, {"_binding_policy", "_bind_to_", "_cpu_set", "_cpu_list", "_slot_list",
                               "_cpus_per_", "_rankfile", "_rank_file_path"});
  });
}

// Open MPI 5 passes nothing on, so the options are read from mpirun's own command line.
bool options_ask_binding(const std::string& command_line) {
  return contains_any(command_line, {"-bind-to", "-cpu-set", "-cpu-list", "-cpus-per-", "rankfile",
                                     ":pe=", "pe-list=", "_binding_policy"});
}

// The /proc folder of the nearest ancestor that is mpirun or its daemon on this node.
std::optional<fs::path> find_open_mpi(const fs::path& root) {
  for (fs::path process = root / "proc/self";;) {
    const auto parent = word_after(read_file(process / "status"), "PPid:");
    if (parent.empty() || parent == "0") return std::nullopt;
    process = root / "proc" / parent;
    const auto name = read_file(process / "comm");
    for (const char* launcher : {"mpirun", "mpiexec", "orterun", "orted", "prte"}) {
      if (name.starts_with(launcher)) return process;
    }
  }
}

// For one or two ranks, Open MPI's default is a core each, in order.
bool on_default_core(const Start& start, int local_rank, const Topology& topology) {
  int number = 0;
  for (const auto& core : topology.cores) {
    const auto cpus = cpus_within(core, topology.allowed_cpus);
    if (!cpus.empty() && number++ == local_rank) return cpus == start.cpus;
  }
  return false;
}

}  // namespace

Launcher launcher_of(const Environment& environment) {
  if (environment.contains("OMPI_COMM_WORLD_SIZE")) return Launcher::OpenMpi;
  if (environment.contains("MPI_LOCALNRANKS")) return Launcher::Hydra;
  return environment.contains("SLURM_JOB_ID") ? Launcher::Slurm : Launcher::None;
}

void check_world_size(const Environment& environment, int world_size) {
  if (world_size > 1) return;
  struct Announcement {
    const char* variable;
    Index if_alone;
  };
  // Innermost launcher first. SLURM_NTASKS is not here, since batch scripts and salloc's shell have
  // it too. PMIx tells no size, but any rank above 0 gives it away.
  for (const auto& [variable, if_alone] : {Announcement{"OMPI_COMM_WORLD_SIZE", 1},
                                           {"PMI_SIZE", 1},
                                           {"SLURM_STEP_NUM_TASKS", 1},
                                           {"PMIX_RANK", 0}}) {
    const auto value = parse_integer(value_of(environment, variable));
    if (!value) continue;
    // In the shell of `srun --pty` only one task is at work.
    const bool interactive =
        environment.contains("SLURM_PTY_PORT") && launcher_of(environment) == Launcher::Slurm;
    if (*value <= if_alone || interactive) return;
    throw SiteError(fmt::format(
        "the launcher started several tasks ({}={}), but MPI sees only one: they do not belong together. Use "
        "the mpirun of the MPI that this program was built with, or give srun --mpi=pmix (Open MPI) or "
        "--mpi=pmi2 (MPICH).",
        variable, *value));
  }
}

std::optional<int> omp_threads(const Environment& environment) {
  // A list gives the threads of nested regions, outermost first.
  const auto threads = parse_integer(split(value_of(environment, "OMP_NUM_THREADS"), ',').front());
  if (!threads || *threads < 1 || !std::in_range<int>(*threads)) return std::nullopt;
  return static_cast<int>(*threads);
}

Start observe_start(std::vector<int> cpus, const Environment& environment, const fs::path& root) {
  Start start{.cpus = std::move(cpus), .by_open_mpi = launcher_of(environment) == Launcher::OpenMpi};
  if (!start.by_open_mpi) return start;

  const auto command = value_of(environment, "OMPI_COMMAND");
  const fs::path program = split(read_file(root / "proc/self/cmdline"), '\0').front();
  start.wrapped = fs::path(command).filename() != program.filename();
  start.binding_asked = variables_ask_binding(environment) ||
                        (start.wrapped && contains_any(command + ' ' + value_of(environment, "OMPI_ARGV"),
                                                       {"taskset", "numactl", "hwloc-bind", "likwid-pin"}));
  if (const auto launcher = find_open_mpi(root)) {
    start.binding_asked = start.binding_asked || options_ask_binding(read_file(*launcher / "cmdline"));
    const auto mask = word_after(read_file(*launcher / "status"), "Cpus_allowed_list:");
    start.launcher_cpus = parse_list(mask).value_or(std::vector<int>{});
  }
  return start;
}

std::vector<int> usable_cpus(const Start& start, int local_rank, const Topology& topology, Bind bind) {
  if (bind == Bind::Keep || !start.by_open_mpi || start.binding_asked) return start.cpus;
  // A wrapper may have bound the rank, and only Open MPI's single core is sure not to be its work.
  if (start.wrapped && !on_default_core(start, local_rank, topology)) return start.cpus;

  // Open MPI 4 ignores its own mask when it binds: under `taskset -c 1 mpirun` the rank is on CPU 0.
  std::vector<int> cpus;
  std::set_intersection(start.launcher_cpus.begin(), start.launcher_cpus.end(), topology.allowed_cpus.begin(),
                        topology.allowed_cpus.end(), std::back_inserter(cpus));
  return cpus.empty() ? topology.allowed_cpus : cpus;
}

std::string launch_line(Launcher launcher, Index ranks, Index cpus) {
  if (launcher == Launcher::Slurm) {
    return fmt::format("srun --ntasks-per-node={} --cpus-per-task={} --cpu-bind=none xhpl ...", ranks, cpus);
  }
  if (launcher == Launcher::Hydra) return fmt::format("mpiexec -ppn {} -bind-to none xhpl ...", ranks);
  return fmt::format("mpirun --map-by ppr:{}:node --bind-to none xhpl ...", ranks);
}

}  // namespace tandem::machine
