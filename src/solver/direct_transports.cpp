#include "solver/direct_transports.hpp"

#include <algorithm>
#include <cstdlib>

#include "solver/gpu.hpp"

namespace tandem {
namespace {

// Where a rank may not open its neighbour's GPU, MPI libraries abort instead of returning an error.
std::string cuda_mpi_obstacle(const Communicator& node, const std::vector<Gpu>& visible, int gpu,
                              bool asked) {
  const std::vector<std::string> in_use = node.gather(visible.at(gpu).uuid, std::nullopt);
  if (!mpi_is_cuda_aware().value_or(false)) return "MPI does not say that it is CUDA-aware";
  const auto is_visible = [&](const std::string& uuid) {
    return std::ranges::contains(visible, uuid, &Gpu::uuid);
  };
  return asked || std::ranges::all_of(in_use, is_visible) ? "" : "ranks do not see each other's GPUs";
}

// NCCL refuses a shared GPU only on the ranks that share it, and leaves the others waiting.
std::string nccl_obstacle(const Communicator& node, const Gpu& gpu) {
  const char* const host = std::getenv("NCCL_HOSTID");
  const std::string mine = gpu.pci_id + (host == nullptr ? "" : host);
  if (std::ranges::count(node.gather(mine, std::nullopt), mine) > 1) return "ranks share a GPU";
  return why_no_nccl();
}

}  // namespace

DirectTransports direct_transports(int gpu) {
  const auto obstacle = [gpu](const Communicator& world, Transport transport, bool asked) {
    const Communicator node = world.node();
    const std::vector<Gpu> visible = survey_gpus().gpus;
    return transport == Transport::Nccl ? nccl_obstacle(node, visible.at(gpu))
                                        : cuda_mpi_obstacle(node, visible, gpu, asked);
  };
  return {obstacle, make_nccl_link};
}

}  // namespace tandem
