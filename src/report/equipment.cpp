#include "report/equipment.hpp"

#include <fmt/format.h>

#include <set>
#include <span>

#include "formats/quantities.hpp"
#include "report/numbers.hpp"

namespace tandem::report {
namespace {

NodeEquipment describe(const std::vector<const RankInfo*>& ranks, const Launch& launch) {
  const Build& build = launch.provenance.build;
  NodeEquipment node;
  std::map<std::string, std::set<std::string>> values{
      {"Tandem HPL", {build.version + ", commit " + build.commit}},
      {"Compiler", {build.compiler}},
      {"MPI", {build.mpi}},
      {"Transport", {launch.transport}},
      {"Ranks per node", {std::to_string(ranks.size())}}};
  for (const RankInfo* rank : ranks) {
    if (rank->threads == 0) return {};  // it stands in for a node that was left out
    values["CPU"].insert(rank->cpu_model);
    values["Threads per rank"].insert(std::to_string(rank->threads));
    values["BLAS"].insert(fmt::format("{}, {} kernel", rank->blas.version, rank->blas.kernel));
    if (!rank->has_gpu()) continue;
    node.gpus[rank->gpu.pci_id] = rank->gpu_serial.empty() ? rank->gpu.uuid : rank->gpu_serial;
    values["GPU"].insert(fmt::format("{} ({})", rank->gpu.name, show_bytes(rank->gpu.memory_bytes)));
    values["CUDA"].insert(
        fmt::format("driver {}, runtime {}, cuBLAS {}", rank->cuda_driver, rank->cuda_runtime, rank->cublas));
  }
  if (!node.gpus.empty()) values["GPUs per node"] = {std::to_string(node.gpus.size())};
  for (auto& [name, texts] : values) {
    texts.erase("");
    if (!texts.empty()) node.properties[name] = fmt::format("{}", fmt::join(texts, " and "));
  }
  return node;
}

}  // namespace

Equipment equipment_of(const Results& results) {
  Equipment equipment;
  for (const Run& run : results.runs) {
    for (const Launch& launch : run.launches) {
      std::map<std::string, std::vector<const RankInfo*>> hosts;
      for (const RankInfo& rank : launch.provenance.ranks) hosts[rank.host].push_back(&rank);
      for (const auto& [host, ranks] : hosts) {
        NodeEquipment node = describe(ranks, launch);
        // A run on one node has no transport, which does not unsay that of a run on all.
        node.properties.merge(equipment[host].properties);
        equipment[host] = std::move(node);
      }
    }
  }
  for (const acceptance::Opening& opening : results.openings) {
    for (const acceptance::Member& member : opening.members) {
      if (equipment.contains(member.host)) equipment[member.host].serial = member.host_serial;
    }
  }
  return equipment;
}

std::string show_size(const Equipment& equipment) {
  Index gpus = 0;
  for (const auto& [host, node] : equipment) gpus += std::ssize(node.gpus);
  const std::string nodes =
      equipment.size() == 1 ? equipment.begin()->first : counted(std::ssize(equipment), "node");
  return gpus == 0 ? nodes : fmt::format("{} with {}", nodes, counted(gpus, "GPU"));
}

std::string show_hosts(const std::vector<std::string>& hosts) {
  constexpr Index kNamed = 6;
  const Index more = std::ssize(hosts) - kNamed;
  if (more <= 1) return fmt::format("{}", fmt::join(hosts, ", "));
  return fmt::format("{} and {} more", fmt::join(std::span(hosts).first(kNamed), ", "), grouped(more));
}

}  // namespace tandem::report
