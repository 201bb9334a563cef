// What a rank computes with, and how much memory a problem takes there.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tandem/monitor.hpp"
#include "tandem/problem.hpp"
#include "tandem/transport.hpp"

namespace tandem {

struct Gpu {
  int ordinal = 0;  ///< as CUDA numbers the visible devices
  std::string name;
  std::string pci_id;  ///< "0000:3b:00.0", in lower case
  std::string uuid;
  int compute_capability = 0;  ///< 90 for sm_90
  int multiprocessors = 0;
  Index memory_bytes = 0;
};

struct GpuSurvey {
  bool built_with_cuda = false;
  std::vector<Gpu> gpus;
  std::string failure;  ///< CUDA's reason, if this is a CUDA build and it offers no GPU
  std::string driver_version;
  std::string runtime_version;
  std::string cublas_version;
};

/// Lists the GPUs that CUDA offers this process, without opening any.
GpuSurvey survey_gpus();

struct BlasInfo {
  std::string version;  ///< "OpenBLAS 0.3.26"
  std::string kernel;   ///< "Haswell"
};

BlasInfo host_blas();

/// One rank's means. Either all ranks of a communicator have a GPU or none has.
struct Resources {
  std::optional<int> gpu;  ///< a Gpu::ordinal; without one the rank computes on its cores
  int threads = 1;         ///< compute threads, besides the calling thread

  /// The calling thread drives the GPU and MPI. Unless it has a core to itself, it should share that
  /// of compute thread 0, whose place it takes while a panel is due.
  bool driver_has_core = false;

  /// Called once on each compute thread with its number, to bind it.
  std::function<void(int)> bind_thread;

  std::optional<int> gpu_sms;  ///< confines the GPU's work to this many multiprocessors

  Transport transport = Transport::Auto;  ///< the same on all ranks
  Monitor* monitor = nullptr;             ///< optional; must outlive the solver
};

inline constexpr Index kUnlimited = std::numeric_limits<Index>::max();

/// Bytes on one rank.
struct Memory {
  Index host = 0;
  Index gpu = 0;
};

/// How a rank with a GPU divides a problem between the GPU and the host.
struct Sharing {
  /// What it may take. Columns that the GPU cannot hold stay on the host and are streamed.
  Memory budget{kUnlimited, kUnlimited};
  /// The cores' part of each trailing update, from 0 to 1; measured at every step if not given.
  std::optional<double> cpu_share;
};

/// What `rank` allocates for `problem`: nothing if it sits out. It exceeds the budget only if the
/// problem cannot be made to fit. Needs neither MPI nor a GPU, and takes microseconds.
Memory memory_needed(const Problem& problem, int rank, bool on_gpu, const Sharing& sharing);

/// The NB to use when the caller has no preference.
Index default_block_size(Index n, const Grid& grid, bool on_gpu);

}  // namespace tandem
