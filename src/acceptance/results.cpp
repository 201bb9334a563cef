#include "acceptance/results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/input_error.hpp"
#include "formats/results_json.hpp"
#include "formats/results_reader.hpp"

namespace tandem::acceptance {
namespace {

// Each type lists its keys once, for writing and for reading.
template <class Type, class Wanted>
concept Is = std::same_as<std::remove_const_t<Type>, Wanted>;

void describe(Is<Criteria> auto& criteria, auto key) {
  for (const NumericCriterion& each : kNumericCriteria) key(each.key, criteria.*each.value);
  for (const DemandCriterion& each : kDemandCriteria) key(each.key, criteria.*each.value);
}

void describe(Is<InputFile> auto& file, auto key) {
  key("path", file.path);
  key("text", file.text);
}

void describe(Is<Member> auto& member, auto key) {
  key("host", member.host);
  key("host_serial", member.host_serial);
  key("cpu", member.cpu);
  key("gpu", member.gpu);
  key("pci_id", member.pci_id);
  key("uuid", member.uuid);
  key("serial", member.serial);
  key("left_out", member.left_out);
}

void describe(Is<Opening> auto& opening, auto key) {
  key("criteria", opening.criteria);
  key("stages", opening.stages);
  key("soak_seconds", opening.soak_seconds);
  key("burn_in_seconds", opening.burn_in_seconds);
  key("configs", opening.configs);
  key("one_of", opening.one_of);
  key("listed_as", opening.listed_as);
  key("deferred", opening.deferred);
  key("members", opening.members);
}

void describe(Is<Fault> auto& fault, auto key) {
  key("rank", fault.rank);
  key("on_gpu", fault.on_gpu);
  key("first_column", fault.first_column);
  key("end_column", fault.end_column);
  key("error", fault.error);
}

void describe(Is<Solve> auto& solve, auto key) {
  key("ranks", solve.ranks);
  key("n", solve.n);
  key("nb", solve.nb);
  key("p", solve.p);
  key("q", solve.q);
  key("verdict", solve.verdict);
  key("reason", solve.reason);
  key("gflops", solve.gflops);
  key("residual", solve.residual);
  key("cpu_share", solve.cpu_share);
  key("arithmetic", solve.arithmetic);
  key("digest", solve.digest);
  key("checksums", solve.checksums);
  key("faults", solve.faults);
}

void describe(Is<RankSensors> auto& gpu, auto key) {
  key("rank", gpu.rank);
  key("watts", gpu.sensors.watts);
  key("celsius", gpu.sensors.celsius);
  key("mhz", gpu.sensors.clock_mhz);
  key("ecc_errors", gpu.sensors.ecc_errors);
  key("thermal_slowdown", gpu.sensors.thermal_slowdown);
  key("hardware_slowdown", gpu.sensors.hardware_slowdown);
}

void describe(Is<Link> auto& link, auto key) {
  key("first", link.first);
  key("second", link.second);
  key("gb_per_s", link.gb_per_s);
}

void describe(Is<Round> auto& round, auto key) {
  key("stage", round.stage);
  key("soak", round.soak);
  key("seconds", round.seconds);
  key("solves", round.solves);
  key("gpus", round.gpus);
  key("links", round.links);
}

void describe(Is<StageEnd> auto& end, auto key) {
  key("stage", end.stage);
  key("rounds", end.rounds);
}

void describe(const Culprit& culprit, auto key) {
  key("host", culprit.host);
  key("ranks", culprit.ranks);
  key("pci_id", culprit.pci_id);
  key("serial", culprit.serial);
  key("problem", culprit.problem);
}

void describe(const Finding& finding, auto key) {
  key("key", finding.key);
  key("required", finding.required);
  key("measured", finding.measured);
  key("outcome", finding.outcome);
  key("culprits", finding.culprits);
}

void describe(const Assessment& assessment, auto key) {
  key("decision", assessment.decision);
  key("complete", assessment.complete);
  key("reason", assessment.reason);
  key("criteria", assessment.findings);
}

const auto& names_for(Stage /*unused*/) { return kStageNames; }
const auto& names_for(Demand /*unused*/) { return kDemandNames; }
const auto& names_for(Verdict /*unused*/) { return kVerdictNames; }
const auto& names_for(Outcome /*unused*/) { return kOutcomeNames; }
const auto& names_for(Decision /*unused*/) { return kDecisionNames; }

template <class Value>
concept Plain = std::is_integral_v<Value> || std::same_as<Value, std::string>;
template <class Value>
concept Optional = requires(Value value) { value.has_value(); };
template <class Value>
concept List = requires(Value value) { value.emplace_back(); };

template <class Value>
Json write(const Value& value) {
  Json json;
  if constexpr (std::same_as<Value, double>) {
    json = real_json(value);
  } else if constexpr (Plain<Value>) {
    json = value;
  } else if constexpr (std::is_enum_v<Value>) {
    json = names_for(value).at(static_cast<int>(value));
  } else if constexpr (Optional<Value>) {
    if (value) json = write(*value);
  } else if constexpr (List<Value>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(write(item));
  } else {
    describe(value, [&](std::string_view key, const auto& field) { json[std::string(key)] = write(field); });
  }
  return json;
}

template <class Value>
void read(const nlohmann::json& json, Value& value) {
  if constexpr (std::same_as<Value, double>) {
    value = real_of(json);
  } else if constexpr (Plain<Value>) {
    if (json.is_number_float()) throw BadRecord("found a fraction in the place of a whole number or a text");
    json.get_to(value);
  } else if constexpr (std::is_enum_v<Value>) {
    const auto& names = names_for(value);
    const auto* const found = std::ranges::find(names, json.get<std::string>());
    if (found == names.end()) throw BadRecord(fmt::format("{:.40} is not known to this xhpl", json.dump()));
    value = static_cast<Value>(found - names.begin());
  } else if constexpr (Optional<Value>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (List<Value>) {
    for (const auto& item : json.get_ref<const nlohmann::json::array_t&>()) read(item, value.emplace_back());
  } else {
    describe(value, [&](std::string_view key, auto& field) { read(json.at(std::string(key)), field); });
  }
}

template <class Value>
Value read(const nlohmann::json& json) {
  Value value;
  read(json, value);
  return value;
}

// Elsewhere an unknown key is ignored. Here that could pass a machine which a later release has rejected.
void refuse_unknown_criteria(const nlohmann::json& criteria) {
  const Json known = write(Criteria{});
  for (const auto& item : criteria.items()) {
    if (!item.value().is_null() && !known.contains(item.key()))
      throw BadRecord(
          fmt::format("the criterion {:.40?} is not known to this xhpl; use a newer one", item.key()));
  }
}

}  // namespace

std::string opening_lines(const Provenance& provenance, const std::optional<Sweep>& sweep,
                          const Opening& opening) {
  return record_line("run", run_fields("accept", provenance, sweep)) +
         record_line("acceptance", write(opening));
}

std::string line_of(TestRecord test, Stage stage) {
  // Over hours these lists would make up most of the file, and the round has what a verdict needs of them.
  if (stage == Stage::BurnIn && test.result) {
    test.result->balance.clear();
    test.result->compute_seconds.clear();
    if (test.telemetry) test.telemetry = Telemetry{.power = test.telemetry->power};
  }
  Json fields = test_fields(test);
  fields["stage"] = name_of(stage);
  return record_line("test", fields);
}

std::string line_of(const Round& round) { return record_line("round", write(round)); }
std::string line_of(const StageEnd& end) { return record_line("stage", write(end)); }
std::string line_of(const Assessment& assessment) { return record_line("verdict", write(assessment)); }
std::string line_of(const Member& member) { return record_line("member", write(member)); }

Member member_of(const std::string& line) { return read<Member>(nlohmann::json::parse(line)); }
Round round_of(const std::string& line) { return read<Round>(nlohmann::json::parse(line)); }

void take_record(Evidence& evidence, const Record& record) {
  try {
    if (record.kind == "acceptance") {
      if (record.moduli > 0)
        throw BadRecord("this run emulated FP64, so it cannot count toward acceptance criteria");
      refuse_unknown_criteria(record.fields.at("criteria"));
      evidence.add(read<Opening>(record.fields));
    }
    if (record.kind == "round") evidence.add(read<Round>(record.fields));
    if (record.kind == "stage") evidence.add(read<StageEnd>(record.fields));
    if (record.kind == "verdict") evidence.end_run();
  } catch (const InputError& misfit) {
    throw BadRecord(misfit.what());
  }
}

}  // namespace tandem::acceptance
