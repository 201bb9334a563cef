#include <fmt/format.h>

#include <algorithm>

#include "acceptance/config_file.hpp"
#include "acceptance/host_list.hpp"
#include "app/accept.hpp"
#include "app/problem_options.hpp"
#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "machine/text.hpp"

namespace tandem {
namespace {

using namespace acceptance;

/// An option that is also a key of the config file.
struct Setting {
  std::string_view key;
  std::string_view heading;
  std::string_view form;
  std::string_view help;
  std::function<void(Text, Settings&)> store;
};

template <class Code, std::size_t kCount>
Code code_of(Text text, const std::array<std::string_view, kCount>& names) {
  const auto* const found = std::ranges::find(names, text);
  if (found == names.end()) throw Unexpected(fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<Code>(found - names.begin());
}

// The sign is needed, since a bare 0.5 could be meant either way.
double fraction(Text text, const char* expected) {
  const double percent = text.ends_with('%') ? parse_real(text.substr(0, text.size() - 1)).value_or(0) : 0;
  if (percent <= 0 || percent > 100) throw Unexpected(expected);
  return percent / 100;
}

double quantity(Text text, Unit unit) {
  if (unit == Unit::Rate) return convert::positive(text);
  if (unit == Unit::Count) return static_cast<double>(convert::integer(text, 0, kMaxOrder));
  if (unit == Unit::Share) return fraction(text, "a percentage above 0 and up to 100, as in 60%");
  return text == "off" ? kAnyDistance
                       : fraction(text, "off, or a percentage above 0 and up to 100, as in 5%");
}

void store_stages(Text text, Settings& settings) {
  std::vector<Stage>& stages = settings.stages.emplace();
  for (const std::string& name : machine::split(text, ','))
    stages.push_back(code_of<Stage>(name, kStageNames));
}

// The unit is needed, or the 12 hours of a contract could become 12 seconds.
double ordeal_seconds(Text text) {
  const double seconds = convert::duration(text);
  if (seconds > 0 && parse_real(text)) throw Unexpected("a time with its unit, as in 90s, 10m or 12h");
  return seconds;
}

void store_solve_time(Text text, Settings& settings) {
  settings.solve_seconds = convert::duration(text);
  if (settings.solve_seconds == 0) throw Unexpected("a time above 0");
}

std::vector<Setting> all_settings() {
  constexpr std::string_view kStages = "Stages";
  constexpr std::string_view kCriteria = "Criteria";
  constexpr std::array<std::string_view, 4> kForms{"NUMBER", "PERCENT", "PERCENT|off", "COUNT"};
  std::vector<Setting> all{
      {"stages", kStages, "LIST", "Any of gpu,node,network,system,burn-in; all that apply if not given",
       store_stages},
      {"duration", kStages, "TIME", "Of the burn-in, as in 3h; without it there is none",
       [](Text text, Settings& settings) { settings.burn_in_seconds = ordeal_seconds(text); }},
      {"soak", kStages, "TIME", "How long all GPUs work before they are compared (5m)",
       [](Text text, Settings& settings) { settings.soak_seconds = ordeal_seconds(text); }},
      {"repeat", kStages, "COUNT", "Solves of each GPU and node (3) and of the system (1)",
       [](Text text, Settings& settings) { settings.repeats = convert::count(text); }},
      {"time", kStages, "TIME", "The longest that a planned solve takes (10m; of a GPU or node, 1m at most)",
       store_solve_time}};
  for (const NumericCriterion& each : kNumericCriteria) {
    all.push_back({each.key, kCriteria, kForms.at(static_cast<int>(each.unit)), each.help,
                   [&each](Text text, Settings& settings) {
                     settings.criteria.*each.value = quantity(text, each.unit);
                   }});
  }
  for (const DemandCriterion& each : kDemandCriteria) {
    all.push_back(
        {each.key, kCriteria, "auto|require|ignore", each.help, [&each](Text text, Settings& settings) {
           settings.criteria.*each.value = code_of<Demand>(text, kDemandNames);
         }});
  }
  return all;
}

void store(const ConfigEntry& entry, const std::vector<Setting>& all, Settings& settings) {
  const auto setting = std::ranges::find(all, entry.key, &Setting::key);
  if (setting == all.end()) {
    std::vector<std::string_view> keys(all.size());
    std::ranges::transform(all, keys.begin(), &Setting::key);
    throw InputError(fmt::format("{}: '{:.60}' is not a key; the keys are {}", entry.place, entry.key,
                                 fmt::join(keys, ", ")));
  }
  try {
    setting->store(entry.value, settings);
  } catch (const Unexpected& expected) {
    throw InputError(fmt::format("{}: found '{:.60}' for {}; expected {}", entry.place, entry.value,
                                 entry.key, expected.what()));
  }
}

}  // namespace

void add_options(const Options& options, AcceptCommand& command) {
  options.value("FILE", "", "An HPL.dat for the whole system. Without it or -N, sizes are planned",
                [&](Text text) { command.input_file = text; });
  options.value("--config", "FILE", "Stages and criteria as key = value lines; options override them",
                [&](Text text) { command.config_file = convert::file_name(text); });
  options.value("--json", "FILE", "The results file; a new name in the working folder if not given",
                [&](Text text) { command.json_file = convert::file_name(text); });
  options.flag("--locate-faults", "Carry checksums, to name the rank that corrupts a value",
               command.limits.locates_faults);

  for (const Setting& setting : all_settings()) {
    options.under(std::string(setting.heading))
        .value(fmt::format("--{}", setting.key), std::string(setting.form), std::string(setting.help),
               [&command, setting](Text text) {
                 Settings scratch;  // the value is checked now, and applied once the config file is read
                 setting.store(text, scratch);
                 command.values[std::string(setting.key)] = text;
               });
  }

  const Options apart = options.under("A run for each node, as in accept.sbatch");
  apart.value("--one-of", "HOSTS", "Test this node alone, as one of node[01-64]", [&](Text text) {
    expand_hosts(text);
    command.one_of = text;
  });
  apart.flag("--across-nodes", "Run only the stages that those leave out", command.across_nodes);
  options.excludes("--one-of", "--across-nodes");

  add_options(options, command.overrides);
  add_options(options, command.limits);
  add_options(options, command.cluster);
  add_options(options, command.site);
}

Settings settings_of(const AcceptCommand& command, const std::optional<InputFile>& config) {
  const std::vector<Setting> all = all_settings();
  Settings settings{.one_of = command.one_of, .across_nodes = command.across_nodes};
  for (const ConfigEntry& entry : config ? read_config(*config) : std::vector<ConfigEntry>{})
    store(entry, all, settings);
  for (const auto& [key, value] : command.values) store({"the command line", key, value}, all, settings);
  // Only the option can set aside the burn-in of a config file.
  const bool overruled = command.values.contains("stages") && !command.values.contains("duration");
  if (overruled && !std::ranges::contains(settings.stages.value(), Stage::BurnIn))
    settings.burn_in_seconds = 0;
  require_consistent(settings);
  return settings;
}

}  // namespace tandem
