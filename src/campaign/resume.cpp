#include "campaign/resume.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "formats/emulation_mark.hpp"
#include "formats/input_error.hpp"
#include "formats/names.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"
#include "formats/results_reader.hpp"
#include "grid/narrow.hpp"

namespace tandem {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::vector<Index> list_within(const json& list, Index least, Index most) {
  auto values = list.get<std::vector<Index>>();
  if (values.empty() || std::ranges::min(values) < least || std::ranges::max(values) > most)
    throw BadRecord("the sweep has a list that is empty or out of range");
  return values;
}

template <class Code, class Names>
Code code_named(const Names& names, const json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw BadRecord("the sweep has an unknown name");
  return static_cast<Code>(found - names.begin());
}

// All that makes a test what it is. Hosts are left out, since a scheduler seldom gives the same ones twice.
json identity_of(const json& run) {
  const json choices = run.value("choices", json());
  json identity = choices.is_null() ? run.at("sweep") : choices.at("sweep");
  identity.erase("tests");
  identity.erase("moduli");  // older files lack it, so it is compared as the reader gives it
  identity["choices"] = choices.is_null() ? json() : choices.at("options");
  identity.update(run.at("limits"));
  const json& first = run.at("ranks").at(0);
  identity["ranks"] = run.at("ranks").size();
  identity["threads"] = first.at("threads");
  identity["gpu"] = first.at("gpu").is_null() ? json() : first.at("gpu").at("name");
  return identity;
}

std::string show(const json& value) {
  std::string text = value.is_null() ? "none" : value.dump();
  std::erase(text, '"');
  return text;
}

// Empty if there is none.
std::string difference(const json& stored, const json& asked) {
  if (const auto mode = stored.value("mode", "run"); mode != "run")
    return fmt::format("it was written by 'xhpl {:.20}', and only a sweep can be resumed", mode);
  const json before = identity_of(stored);
  const json now = identity_of(asked);
  // A choice leaves a placeholder in the lists, which would make a puzzling message.
  std::vector<std::string> keys{"choices"};
  for (const auto& item : now.items()) keys.push_back(item.key());
  for (const std::string& key : keys) {
    if (before.value(key, json()) == now.at(key)) continue;
    return fmt::format(
        "it is from another input or launch, with {} = {:.200} where this job has {:.200}. Repeat that job's "
        "command, or leave out --resume",
        key, show(before.value(key, json())), show(now.at(key)));
  }
  return "";
}

// What the file's last run has come to, as its records are read.
class Replay {
 public:
  Replay(const Sweep& asked, const Provenance& provenance)
      : asked_(asked), chooses_(provenance.choices), run_(json::parse(run_record(provenance, asked))) {}

  void add(const Record& record) {
    if (record.kind == "run") begin(record);
    if (!earlier) return;
    if (record.kind == "test") {
      const Index next = earlier->tally.total();
      if (next == tests_ || record.fields.at("index") != next)
        throw BadRecord("a test before this one is missing, or this one is a duplicate");
      const Verdict verdict = verdict_of(record);
      earlier->tally.add(verdict);
      earlier->ranking.add({verdict, real_at(record.fields, "gflops").value_or(0),
                            real_at(record.fields.value("telemetry", json()), "gflops_per_watt")});
    } else if (record.kind == "end") {
      if (earlier->tally.total() != tests_) throw BadRecord("the run ends here, but tests are missing");
      earlier->ended = true;
    }
  }

  std::optional<EarlierTests> earlier;
  std::string refusal;
  bool has_changed = false;  ///< in the program or the CPU

 private:
  void begin(const Record& run) {
    const json& stored = run.fields;
    earlier.reset();
    refusal = difference(stored, run_);
    if (refusal.empty() && run.moduli != asked_.moduli) {
      refusal = fmt::format(
          "it has {} where this job has {}, and a sweep cannot mix them. Repeat that job's command, or leave "
          "out --resume",
          show_arithmetic(run.moduli), show_arithmetic(asked_.moduli));
    }
    if (!refusal.empty()) return;
    const std::string text = stored.at("sweep").dump();
    const Sweep sweep = chooses_ ? with_stored_choices(asked_, text) : asked_;
    tests_ = sweep.size();
    earlier = {.sweep = text, .ranking = Ranking(sweep)};
    const auto differs = [&](const char* path) {
      return stored.at(json::json_pointer(path)) != run_.at(json::json_pointer(path));
    };
    has_changed = differs("/version") || differs("/commit") || differs("/ranks/0/cpu");
  }

  const Sweep& asked_;
  bool chooses_;
  json run_;  // that this job would write
  Index tests_ = 0;
};

}  // namespace

Resumption resume(const std::string& path, const Sweep& asked, Provenance& provenance) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw InputError(fmt::format("cannot resume {}: it is not a regular file", path));
  OutputFile file = OutputFile::append_to(path);
  file.claim();
  Replay replay(asked, provenance);
  const ResultsEnd end = read_results(path, [&](const Record& record) { replay.add(record); });
  if (!replay.refusal.empty()) throw InputError(fmt::format("cannot resume {}: {}", path, replay.refusal));

  std::vector<std::string>& notices = provenance.notices;
  if (end.torn_line) {
    file.truncate(end.whole_bytes);
    notices.push_back(fmt::format("Line {} of {} was cut short, and is dropped.", *end.torn_line, path));
  }
  if (end.lacks_newline) file.write("\n");
  if (!replay.earlier) notices.push_back(fmt::format("{} has no run to resume, so this is a new one.", path));
  if (replay.has_changed)
    notices.emplace_back("The sweep began with another build or CPU model, so its rates may not compare.");
  return {std::move(file), std::move(replay.earlier)};
}

Sweep with_stored_choices(Sweep asked, const std::string& stored) {
  const json sweep = json::parse(stored);
  asked.orders = list_within(sweep.at("n"), 0, kMaxOrder);
  asked.block_sizes = list_within(sweep.at("nb"), 1, kMaxOrder);
  asked.one_block_size_each = sweep.at("one_nb_each").get<bool>();
  const std::vector<Index> ps = list_within(sweep.at("p"), 1, kMaxGridSide);
  const std::vector<Index> qs = list_within(sweep.at("q"), 1, kMaxGridSide);
  if (ps.size() != qs.size() || sweep.at("bcast").empty() ||
      (asked.one_block_size_each && asked.block_sizes.size() != ps.size() * asked.orders.size()))
    throw BadRecord("the lists of the sweep do not fit together");
  asked.grids.clear();
  for (std::size_t i = 0; i < ps.size(); ++i)
    asked.grids.push_back(
        {narrow(ps[i]), narrow(qs[i]), code_named<Mapping>(kMappingNames, sweep.at("pmap"))});
  asked.broadcasts.clear();
  for (const json& name : sweep.at("bcast"))
    asked.broadcasts.push_back(code_named<Broadcast>(kBroadcastNames, name));
  return asked;
}

std::string newest_unasked_results() {
  std::optional<fs::directory_entry> newest;
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    if (!is_unasked_results(entry.path().filename().string(), "run") || !entry.is_regular_file()) continue;
    if (!newest || entry.last_write_time() > newest->last_write_time()) newest = entry;
  }
  if (newest) return newest->path().filename();
  throw InputError(fmt::format("no run has left a results file in {}; name one, as in --resume results.jsonl",
                               fs::current_path().string()));
}

}  // namespace tandem
