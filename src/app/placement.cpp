#include "app/commands.hpp"
#include "formats/output_file.hpp"

namespace tandem {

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
