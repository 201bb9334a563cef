// xhpl plan: writes an HPL.dat for a machine.
#pragma once

#include "app/common_options.hpp"
#include "app/job.hpp"
#include "campaign/run_sweep.hpp"
#include "tuning/planner.hpp"

namespace tandem {

/// Memory alone only caps this machine's. Anything else describes another machine.
struct MachineOptions {
  std::optional<int> nodes;
  std::optional<int> gpus_per_node;
  std::optional<int> ranks_per_node;
  std::optional<Index> gpu_bytes;   ///< of a GPU
  std::optional<Index> host_bytes;  ///< of a node
  std::optional<double> gpu_gflops;
  std::optional<double> cpu_gflops;  ///< of a node
  LinkOptions link;
  std::optional<std::string> figures_file;

  [[nodiscard]] bool describes_another() const {
    return nodes || gpus_per_node || ranks_per_node || gpu_gflops || cpu_gflops || link.gb_per_s ||
           link.latency_us || figures_file;
  }
};

struct PlanCommand {
  tuning::Wishes wishes;
  std::optional<std::string> output_file;
  std::optional<std::string> old_file;
  MachineOptions machine;
  std::optional<double> cpu_share;
  ClusterOptions cluster;
  machine::SiteOptions site;
};

void add_options(const Options& options, PlanCommand& command);
ExitCode execute(const Job& job, const PlanCommand& command);

}  // namespace tandem
