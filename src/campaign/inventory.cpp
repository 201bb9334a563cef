#include "campaign/inventory.hpp"

#include <iomanip>
#include <sstream>
#include <type_traits>

#include "machine/nvml.hpp"

namespace tandem {
namespace {

// Sending and receiving share this list, so that they cannot disagree.
template <class Visit>
void for_each_field(RankInfo& rank, Visit visit) {
  const auto all = [&](auto&... field) {
    const auto one = [&]<class Field>(Field& value) {
      if constexpr (std::is_same_v<Field, std::string>) {
        visit(std::quoted(value));
      } else {
        visit(value);
      }
    };
    (one(field), ...);
  };
  all(rank.host, rank.node, rank.cpu_model, rank.threads, rank.blas.version, rank.blas.kernel,
      rank.node_bytes_available, rank.cpu_gflops, rank.gpu.ordinal, rank.gpu.name, rank.gpu.pci_id,
      rank.gpu.uuid, rank.gpu.compute_capability, rank.gpu.multiprocessors, rank.gpu.memory_bytes,
      rank.gpu_bytes_available, rank.gpu_gflops, rank.cuda_driver, rank.cuda_runtime, rank.cublas,
      rank.gpu_serial);
}

std::string pack(RankInfo rank) {
  std::ostringstream text;
  for_each_field(rank, [&](auto&& field) { text << field << ' '; });
  return text.str();
}

RankInfo unpack(const std::string& packed) {
  std::istringstream text(packed);
  text.exceptions(std::ios::failbit);
  RankInfo rank;
  for_each_field(rank, [&](auto&& field) { text >> field; });
  return rank;
}

RankInfo describe_site(const machine::Site& site) {
  return {.host = site.host,
          .node = site.node,
          .cpu_model = site.cpu_model,
          .threads = site.resources.threads,
          .blas = host_blas(),
          .node_bytes_available = site.node_memory_bytes,
          .gpu = site.gpu.value_or(Gpu{}),
          .cuda_driver = site.survey.driver_version,
          .cuda_runtime = site.survey.runtime_version,
          .cublas = site.survey.cublas_version,
          .gpu_serial = site.gpu ? machine::GpuSensors(site.gpu->pci_id).serial() : ""};
}

std::vector<RankInfo> share(const Communicator& world, const RankInfo& own) {
  std::vector<RankInfo> ranks;
  ranks.reserve(world.size());
  for (const std::string& packed : world.gather(pack(own), std::nullopt)) ranks.push_back(unpack(packed));
  return ranks;
}

}  // namespace

std::vector<RankInfo> take_inventory(const Communicator& world, const machine::Site& site) {
  return share(world, describe_site(site));
}

std::vector<RankInfo> take_inventory(const Communicator& world, const machine::Site& site, Solver& solver,
                                     bool measure) {
  // Ranks that share a GPU must see it with all their contexts open, and before any of them allocates.
  world.barrier();
  RankInfo own = describe_site(site);
  own.gpu_bytes_available = solver.gpu_bytes_available();
  if (measure) {
    world.barrier();
    const Rates rates = solver.dgemm_rates();
    own.cpu_gflops = rates.cpu;
    own.gpu_gflops = rates.gpu;
  }
  return share(world, own);
}

}  // namespace tandem
