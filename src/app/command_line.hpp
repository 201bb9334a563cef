// What the user asked for. Each subcommand is one alternative of Command, with an add_options and an
// execute. Every execute is collective, and gives all ranks the same exit code.
#pragma once

#include <variant>

#include "app/accept.hpp"
#include "app/benchmark.hpp"
#include "app/doctor.hpp"
#include "app/placement.hpp"
#include "app/plan.hpp"
#include "app/report.hpp"
#include "app/tune.hpp"

namespace tandem {

/// --help or --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<PrintCommand, BenchmarkCommand, PlanCommand, TuneCommand, AcceptCommand,
                             ReportCommand, PlacementCommand, DoctorCommand>;

/// `arguments` start with the program's name. Throws InputError.
Command parse_command_line(const std::vector<std::string>& arguments);

}  // namespace tandem
