#include "app/command_line.hpp"

#include <fmt/core.h>

#include "app/build_info.hpp"
#include "app/emulation_option.hpp"

namespace tandem {

Command parse_command_line(const std::vector<std::string>& arguments) {
  const Program program{
      .name = "xhpl",
      .description = "Tandem HPL: the HPL (Linpack) benchmark on GPUs and CPUs together.",
      .footer =
          "Start one rank per GPU, as in: mpirun -np 4 xhpl -N quick\n"
          "Exit status: 0 all tests passed, 1 bad input or environment, 2 a test failed or was skipped,\n"
          "3 an acceptance criterion was missed.",
      .version = fmt::format("Tandem HPL {} (commit {})", build_info::version(), build_info::commit())};

  BenchmarkCommand benchmark{.arguments = arguments};
  PlanCommand plan;
  TuneCommand tune{.arguments = arguments};
  AcceptCommand accept{.arguments = arguments};
  ReportCommand report;
  PlacementCommand placement;
  DoctorCommand doctor;
  std::optional<Command> chosen;

  const auto text = parse_options(program, with_default_moduli(arguments), [&](const Options& options) {
    const auto add = [&](Text name, Text help, auto& command) {
      Options subcommand = options.subcommand(name, help, [&] { chosen = command; });
      add_options(subcommand, command);
      return subcommand;
    };
    add_options(options, benchmark);
    const std::string native_model =
        "its model knows only native rates. Give the option to the run itself, where -N auto leaves room for "
        "it";
    refuse_emulation_option(add("plan", "Write an HPL.dat for this machine or a described one", plan),
                            native_model);
    refuse_emulation_option(add("tune", "Search for the fastest settings within a time", tune), native_model);
    refuse_emulation_option(
        add("accept", "Test each part and the whole against criteria", accept),
        "its criteria are for native FP64, and an emulated result cannot count toward them");
    add("report", "Turn results files into a table or a page", report);
    add("placement", "Show each rank's GPU, cores and memory", placement);
    add("doctor", "Measure the machine and say what slows it down", doctor);
  });
  if (text) return PrintCommand{*text};
  if (chosen) return *chosen;
  reconcile(benchmark);
  return benchmark;
}

}  // namespace tandem
