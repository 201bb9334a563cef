#include "machine/checkup.hpp"

#include <nlohmann/json.hpp>

// What was not measured is null.
template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

namespace tandem::machine {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, alone, together)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlasFacts, kernel, best_kernel, forced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuReading, link_generation, link_width, best_link_generation,
                                   best_link_width, clock_mhz, celsius, watts, limit_watts,
                                   default_limit_watts, thermal_slowdown, power_brake, hardware_slowdown,
                                   processes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankCheckup, rank, host, cpu, threads, blas, gpu, pci_id, ranks_on_gpu,
                                   gpu_failure, under_load, cuda_aware_mpi, partner, partner_on_node)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, text, ranks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnosis, expected_gflops, findings, notes)

namespace {

using nlohmann::json;

json with_figures(const RankCheckup& rank) {
  json record = rank;
  for (const Quantity& quantity : kQuantities) record[std::string(quantity.key)] = rank.*quantity.figure;
  return record;
}

// A host's name need not be UTF-8.
std::string text_of(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace

std::vector<RankCheckup> gather_checkups(const Communicator& world, const RankCheckup& own) {
  std::vector<RankCheckup> ranks;
  for (const std::string& text : world.gather(text_of(with_figures(own), -1), 0)) {
    const json record = json::parse(text);
    RankCheckup& rank = ranks.emplace_back(record.get<RankCheckup>());
    for (const Quantity& quantity : kQuantities)
      record.at(std::string(quantity.key)).get_to(rank.*quantity.figure);
  }
  return ranks;
}

std::string checkup_json(const std::vector<RankCheckup>& ranks, const Diagnosis& diagnosis) {
  json report = diagnosis;
  report["format"] = "tandem-hpl-doctor";
  report["format_version"] = 1;
  for (const RankCheckup& rank : ranks) report["ranks"].push_back(with_figures(rank));
  return text_of(report, 2);
}

}  // namespace tandem::machine
