#include <algorithm>

#include "app/doctor.hpp"
#include "campaign/doctor_report.hpp"
#include "campaign/header.hpp"
#include "campaign/inventory.hpp"
#include "machine/diagnosis.hpp"
#include "machine/examination.hpp"

namespace tandem {

void add_options(const Options& options, DoctorCommand& command) {
  options.value("--json", "FILE", "Also write the measurements and findings as JSON",
                [&](Text text) { command.json_file = convert::file_name(text); });
  add_stall_timeout(options, command.stall_seconds);
  add_options(options, command.site);
}

ExitCode execute(const Job& job, const DoctorCommand& command) {
  const Communicator& world = job.world();
  const machine::Site site = machine::settle(world, command.site);
  const std::vector<RankInfo> inventory = take_inventory(world, site);

  // A file that cannot be written is reported before the wait, and not after it.
  std::optional<OutputFile> json;
  job.on_root([&] {
    if (command.json_file) json.emplace(OutputFile::create(*command.json_file));
    std::string text = describe_nodes(inventory);
    if (json && json->notice()) text += labelled_line("Notice", *json->notice());
    OutputFile::standard_output().write(text);
  });

  const std::vector<machine::RankCheckup> ranks = machine::examine(world, site);
  job.on_root([&] {
    const machine::Diagnosis diagnosis = machine::diagnose(ranks, site.notices);
    OutputFile::standard_output().write(doctor_report(ranks, diagnosis));
    if (!json) return;
    json->write(machine::checkup_json(ranks, diagnosis));
    json->close();
  });
  const Index unusable =
      std::ranges::count_if(ranks, [](const auto& rank) { return !rank.gpu_failure.empty(); });
  return world.reduce(unusable, Reduction::Max) == 0 ? ExitCode::Success : ExitCode::BadInputOrEnvironment;
}

}  // namespace tandem
