#include "app/placement.hpp"
#include "formats/output_file.hpp"

namespace tandem {

void add_options(const Options& options, PlacementCommand& command) {
  options.value("--json", "FILE", "Write the plan as JSON, in place of the table",
                [&](Text text) { command.json_file = convert::file_name(text); });
  options.value("--topology", "FILE", "Plan for the node in this hwloc XML file",
                [&](Text text) { command.topology_file = convert::file_name(text); });
  options.value("--ranks", "COUNT", "The ranks on that node (1)",
                [&](Text text) { command.ranks = convert::count(text); });
  options.list("--gpus", "The PCI ids of its GPUs, in CUDA's order", [&](Text text) {
    if (!text.empty()) command.gpus.push_back(text);
  });
  options.needs("--ranks", "--topology");
  options.needs("--gpus", "--topology");
  add_stall_timeout(options, command.stall_seconds);
  add_options(options, command.site);
}

ExitCode execute(const Job& job, const PlacementCommand& command) {
  machine::Placement placement;
  if (!command.topology_file) placement = machine::plan_launch(job.world(), command.site);
  job.on_root([&] {
    if (command.topology_file) {
      if (command.json_file)
        require_different(*command.json_file, "--json", *command.topology_file, "--topology");
      placement = machine::plan_topology(*command.topology_file, command.ranks, command.gpus, command.site);
    }
    OutputFile output =
        command.json_file ? OutputFile::create(*command.json_file) : OutputFile::standard_output();
    if (output.notice()) OutputFile::standard_error().write(*output.notice() + '\n');
    output.write(command.json_file ? machine::placement_json(placement)
                                   : machine::placement_table(placement));
    output.close();
  });
  return ExitCode::Success;
}

}  // namespace tandem
