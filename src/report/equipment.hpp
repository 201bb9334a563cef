// The hardware and software that some results were measured with.
#pragma once

#include "report/results.hpp"

namespace tandem::report {

using Properties = std::map<std::string, std::string>;  ///< none is empty

/// The keys of a node's properties, in the order in which a page lists them.
inline constexpr std::array kPropertyNames{
    "CPU",      "GPU", "GPUs per node", "Ranks per node", "Threads per rank", "Tandem HPL",
    "Compiler", "MPI", "BLAS",          "CUDA",           "Transport"};

struct NodeEquipment {
  Properties properties;  ///< those that healthy nodes have in common
  std::string serial;
  std::map<std::string, std::string> gpus;  ///< by PCI id: the serial, or else the UUID
};

/// By host. Of a host that is in several runs, the last one read counts.
using Equipment = std::map<std::string, NodeEquipment>;

Equipment equipment_of(const Results& results);

/// "1,250 nodes with 10,000 GPUs"
std::string show_size(const Equipment& equipment);

/// A few hosts by name, and how many more there are.
std::string show_hosts(const std::vector<std::string>& hosts);

}  // namespace tandem::report
