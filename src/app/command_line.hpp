// What the user asked for. Each subcommand is one alternative of Command.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "campaign/choices.hpp"
#include "formats/provenance.hpp"
#include "machine/site.hpp"

namespace tandem {

/// --help or --version.
struct PrintCommand {
  std::string text;
};

struct BenchmarkCommand {
  std::vector<std::string> arguments;  ///< as typed, for the results file
  std::optional<std::string> input_file;
  Overrides overrides;
  bool quick = false;  ///< -N quick; the overrides then hold a single N, to be replaced
  bool dry_run = false;
  std::optional<std::string> json_file;
  std::optional<std::string> trace_file;
  Transport transport = Transport::Auto;
  std::optional<double> stall_seconds;
  Limits limits;
  machine::SiteOptions site;
};

struct PlacementCommand {
  machine::SiteOptions site;
  std::optional<std::string> json_file;
  std::optional<std::string> topology_file;  ///< plans for that machine, with the two members below
  int ranks = 1;
  std::vector<std::string> gpus;
};

struct DoctorCommand {
  machine::SiteOptions site;
  std::optional<std::string> json_file;
};

using Command = std::variant<PrintCommand, BenchmarkCommand, PlacementCommand, DoctorCommand>;

/// `arguments` start with the program's name. Throws InputError.
Command parse_command_line(const std::vector<std::string>& arguments);

}  // namespace tandem
