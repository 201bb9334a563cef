// A node's cores, memory and devices as plain values. Only topology.cpp knows hwloc.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::machine {

/// Where something hangs in the machine's tree.
struct Position {
  std::vector<std::uint64_t> path;  ///< ids from the root down, through PCI bridges too
  int package = -1;                 ///< -1 if it belongs to no single package
};

struct Core {
  std::vector<int> cpus;    ///< OS indices of its PUs, forbidden ones included
  std::optional<int> numa;  ///< its own memory, if it has any that the cgroup allows
  Position position;
};

struct PciDevice {
  std::string id;  ///< "0000:3b:00.0"
  Position position;
  std::uint64_t local_to = 0;  ///< the id of the subtree that holds the cores next to it
  bool is_gpu = false;
  std::string nic;         ///< its name if it is a network device
  bool is_fabric = false;  ///< InfiniBand, Omni-Path or RoCE
};

struct Topology {
  std::string cpu_model;
  std::vector<Core> cores;  ///< neighbours in the machine are neighbours here
  std::vector<PciDevice> devices;
  std::vector<int> allowed_cpus;  ///< by the cgroup; sorted, like all lists of CPUs and NUMA nodes
  std::vector<int> allowed_numa;

  /// Null if there is no such device.
  [[nodiscard]] const PciDevice* find(std::string_view pci_id) const;
};

enum class Distance { Local, SamePackage, Far, Forbidden };

/// A device that the topology does not show (null) counts as local to every core.
Distance distance(const Core& core, const PciDevice* device);

/// The core's PUs that are in the sorted `cpus`.
std::vector<int> cpus_within(const Core& core, const std::vector<int>& cpus);

/// The fabric adapter nearest to `position`, else the nearest other network device, else empty.
std::string nearest_nic(const Topology& topology, const Position& position);

/// Takes hwloc's, CUDA's and nvidia-smi's forms, with or without the domain. Throws SiteError.
std::string canonical_pci_id(const std::string& text);

/// Finding the PCI devices takes longer than all the rest.
enum class Devices { Skip, Find };

/// These throw SiteError if hwloc fails.
Topology this_topology(Devices devices);
Topology topology_from_xml(const std::string& file);
Topology synthetic_topology(const std::string& description);

}  // namespace tandem::machine
