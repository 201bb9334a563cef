#include "machine/topology.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iterator>
#include <memory>
#include <system_error>

#include "machine/device_rule.hpp"
#include "machine/site.hpp"

namespace tandem::machine {
namespace {

using Handle = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

void check(int status, std::string_view action) {
  if (status == 0) return;
  throw SiteError(fmt::format("hwloc cannot {}: {}", action, std::generic_category().message(errno)));
}

Handle open_topology(Devices devices) {
  hwloc_topology_t raw = nullptr;
  check(hwloc_topology_init(&raw), "start");
  Handle handle(raw, &hwloc_topology_destroy);
  // Without the forbidden cores a device next to them seems to be nowhere. And the ranks of a node
  // may each have a cgroup of their own.
  check(hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED), "set its flags");
  if (devices == Devices::Find) {
    check(hwloc_topology_set_io_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_IMPORTANT), "keep PCI devices");
  }
  return handle;
}

std::vector<int> members(hwloc_const_bitmap_t set) {
  std::vector<int> numbers;
  for (int next = hwloc_bitmap_first(set); next != -1; next = hwloc_bitmap_next(set, next)) {
    numbers.push_back(next);
  }
  return numbers;
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t handle, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> all;
  for (hwloc_obj_t next = nullptr; (next = hwloc_get_next_obj_by_type(handle, type, next)) != nullptr;) {
    all.push_back(next);
  }
  return all;
}

Position position_of(hwloc_obj_t object) {
  Position position;
  for (; object != nullptr; object = object->parent) {
    position.path.insert(position.path.begin(), object->gp_index);
    if (object->type == HWLOC_OBJ_PACKAGE) position.package = static_cast<int>(object->logical_index);
  }
  return position;
}

// Memory hangs on an ancestor of the cores next to it, so a node without CPUs is never found.
std::optional<int> own_numa(hwloc_topology_t handle, hwloc_obj_t core) {
  const auto nodes = objects(handle, HWLOC_OBJ_NUMANODE);
  for (hwloc_obj_t above = core; above != nullptr; above = above->parent) {
    for (hwloc_obj_t node : nodes) {
      const bool is_gpu_memory = node->subtype != nullptr && std::string_view(node->subtype) == "GPUMemory";
      const bool allowed =
          hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(handle), node->os_index) != 0;
      if (node->parent == above && allowed && !is_gpu_memory) return static_cast<int>(node->os_index);
    }
  }
  return std::nullopt;
}

std::string pci_id(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

PciDevice describe_device(hwloc_topology_t handle, hwloc_obj_t object) {
  const auto& pci = object->attr->pcidev;
  PciDevice device{.id = pci_id(pci.domain, pci.bus, pci.dev, pci.func),
                   .position = position_of(object),
                   .local_to = hwloc_get_non_io_ancestor_obj(handle, object)->gp_index,
                   .is_gpu = is_nvidia_gpu(pci.vendor_id, pci.class_id >> 8U)};
  for (hwloc_obj_t child = object->io_first_child; child != nullptr; child = child->next_sibling) {
    if (child->type != HWLOC_OBJ_OS_DEVICE || child->name == nullptr || device.is_fabric) continue;
    device.is_fabric = child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS;
    if (device.is_fabric || child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK) device.nic = child->name;
  }
  return device;
}

Topology load(hwloc_topology_t handle, std::string_view action) {
  check(hwloc_topology_load(handle), action);
  Topology topology{.cpu_model = "unknown CPU",
                    .allowed_cpus = members(hwloc_topology_get_allowed_cpuset(handle)),
                    .allowed_numa = members(hwloc_topology_get_allowed_nodeset(handle))};

  hwloc_obj_t previous = nullptr;
  for (hwloc_obj_t pu : objects(handle, HWLOC_OBJ_PU)) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(handle, HWLOC_OBJ_CORE, pu);
    if (core == nullptr) core = pu;  // some virtual machines show no cores
    if (core == previous) continue;
    previous = core;
    topology.cores.push_back({members(core->cpuset), own_numa(handle, core), position_of(core)});
  }
  for (hwloc_obj_t above = previous; above != nullptr; above = above->parent) {
    if (const char* model = hwloc_obj_get_info_by_name(above, "CPUModel")) topology.cpu_model = model;
  }
  for (hwloc_obj_t object : objects(handle, HWLOC_OBJ_PCI_DEVICE)) {
    topology.devices.push_back(describe_device(handle, object));
  }
  return topology;
}

}  // namespace

const PciDevice* Topology::find(std::string_view pci_id) const {
  const auto found = std::find_if(devices.begin(), devices.end(),
                                  [&](const PciDevice& device) { return device.id == pci_id; });
  return found == devices.end() ? nullptr : &*found;
}

Distance distance(const Core& core, const PciDevice* device) {
  const auto& path = core.position.path;
  if (device == nullptr || std::ranges::contains(path, device->local_to)) {
    return Distance::Local;
  }
  const int package = device->position.package;
  return package >= 0 && package == core.position.package ? Distance::SamePackage : Distance::Far;
}

std::vector<int> cpus_within(const Core& core, const std::vector<int>& cpus) {
  std::vector<int> within;
  std::copy_if(core.cpus.begin(), core.cpus.end(), std::back_inserter(within),
               [&](int cpu) { return std::binary_search(cpus.begin(), cpus.end(), cpu); });
  return within;
}

std::string nearest_nic(const Topology& topology, const Position& position) {
  std::string nearest;
  std::pair<bool, std::ptrdiff_t> best{false, 0};
  for (const auto& device : topology.devices) {
    const auto& path = device.position.path;
    const auto fork =
        std::mismatch(path.begin(), path.end(), position.path.begin(), position.path.end()).first;
    const std::pair merit{device.is_fabric, fork - path.begin()};
    if (!device.nic.empty() && merit > best) {
      best = merit;
      nearest = device.nic;
    }
  }
  return nearest;
}

std::string canonical_pci_id(const std::string& text) {
  const std::string whole = std::count(text.begin(), text.end(), ':') == 1 ? "0:" + text : text;
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned function = 0;
  char excess = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths rule out an overflow
  if (std::sscanf(whole.c_str(), "%8x:%2x:%2x.%1x%c", &domain, &bus, &device, &function, &excess) != 4) {
    throw SiteError(fmt::format("\"{}\" is not a PCI id such as 0000:3b:00.0", text));
  }
  return pci_id(domain, bus, device, function);
}

Topology this_topology(Devices devices) {
  const Handle handle = open_topology(devices);
  // Linux's own files say all that is needed. These components would open X displays and every GPU
  // runtime, read the PCI name tables, or move this thread to each CPU in turn.
  for (const char* slow : {"gl", "opencl", "cuda", "nvml", "rsmi", "levelzero", "pci", "x86"}) {
    const int status =
        hwloc_topology_set_components(handle.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, slow);
    if (errno != EINVAL) check(status, "leave a component out");  // EINVAL: it was built without
  }
  return load(handle.get(), "discover this machine");
}

Topology topology_from_xml(const std::string& file) {
  const Handle handle = open_topology(Devices::Find);
  const auto action = fmt::format("read {}, which should be XML from lstopo 1 or 2", file);
  check(hwloc_topology_set_xml(handle.get(), file.c_str()), action);
  return load(handle.get(), action);
}

Topology synthetic_topology(const std::string& description) {
  const Handle handle = open_topology(Devices::Skip);
  const auto action = fmt::format("build \"{}\"", description);
  check(hwloc_topology_set_synthetic(handle.get(), description.c_str()), action);
  return load(handle.get(), action);
}

}  // namespace tandem::machine
