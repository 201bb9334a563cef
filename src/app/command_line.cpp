#include "app/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <functional>

#include "app/build_info.hpp"
#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "grid/narrow.hpp"

namespace tandem {
namespace {

using Text = const std::string&;
using machine::Bind;
using machine::Device;

constexpr Index kMaxCount = 65'536;  ///< of threads, ranks on a node, or SMs
constexpr Index kMaxSeconds = 1'000'000;

// Thrown by the converters below with what they expected; the option adds its name and value.
struct Unexpected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// CLI11's own conversion would take 010 for 8, and nan for a number.
Index integer(Text text, Index least, Index most) {
  const auto value = parse_integer(text);
  // A leading zero is most likely the second half of 100,000.
  if (value && *value >= least && *value <= most && (text.size() == 1 || text.front() != '0')) return *value;
  throw Unexpected(fmt::format("a whole number from {} to {}, with no thousands separator", least, most));
}

int count(Text text) { return narrow(integer(text, 1, kMaxCount)); }

template <class Value>
Value require(const std::optional<Value>& value, const char* expected) {
  if (!value) throw Unexpected(expected);
  return *value;
}

Index size(Text text) { return require(parse_bytes(text), "a size such as 512M or 16G"); }

std::string file_name(Text text) {
  // An option in a file's place means that the name was left out.
  if (text.empty() || text.front() == '-') throw Unexpected("a file's name");
  return text;
}

std::optional<double> share(Text text) {
  if (text == "auto") return std::nullopt;
  const auto value = parse_real(text);
  if (!value || *value < 0 || *value > 1) throw Unexpected("auto or a fraction from 0 to 1");
  return value;
}

Device device(Text text) {
  if (text == "auto") return Device::Auto;
  if (text == "cpu") return Device::Cpu;
  if (text == "gpu") return Device::Gpu;
  throw Unexpected("auto, cpu or gpu");
}

Bind binding(Text text) {
  if (text != "auto" && text != "keep") throw Unexpected("auto or keep");
  return text == "auto" ? Bind::Auto : Bind::Keep;
}

// Adds options under one heading of the help.
class Group {
 public:
  Group(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  CLI::Option* value(Text name, Text form, Text help, const std::function<void(Text)>& store) const {
    const auto store_all = [name, store](const CLI::results_t& texts) {
      for (Text text : texts) {
        try {
          store(text);
        } catch (const Unexpected& expected) {
          throw InputError(fmt::format("found '{}' for {}; expected {}", text, name, expected.what()));
        }
      }
      return true;
    };
    return app_.add_option(name, CLI::callback_t(store_all), help)->type_name(form)->group(heading_);
  }

  /// Values between commas, or the option several times. Blanks would swallow the input file's name.
  CLI::Option* list(Text name, Text help, const std::function<void(Text)>& store) const {
    return value(name, "LIST", help, store)
        ->delimiter(',')
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

 private:
  CLI::App& app_;
  std::string heading_;
};

void add_site_options(CLI::App& app, machine::SiteOptions& site) {
  const Group group(app, "Placement");
  group.value("--device", "auto|cpu|gpu", "What to compute on; auto takes GPUs where there are any",
              [&](Text text) { site.device = device(text); });
  group.value("--threads", "COUNT", "Compute threads per rank; else OMP_NUM_THREADS, else one per core",
              [&](Text text) { site.threads = count(text); });
  group.value("--threads-per-core", "COUNT", "Compute threads on each core (1)",
              [&](Text text) { site.threads_per_core = count(text); });
  group.value("--bind", "auto|keep", "Widen a launcher's default binding (auto), or keep any binding",
              [&](Text text) { site.bind = binding(text); });
  group.value("--gpu-affinity", "A:B:...", "The GPU of each rank of a node, as in 0:1:2:3",
              [&](Text text) { site.gpu_affinity = text; });
  group.value("--cpu-affinity", "A:B:...", "The CPUs of each rank of a node, as in 0-15:16-31",
              [&](Text text) { site.cpu_affinity = text; });
  group.value("--mem-affinity", "A:B:...", "The NUMA nodes of each rank of a node, as in 0:0:1:1",
              [&](Text text) { site.mem_affinity = text; });
}

void add_problem_options(CLI::App& app, BenchmarkCommand& command) {
  Overrides& overrides = command.overrides;
  const Group group(app, "Problem (overrides the file; a LIST is values between commas)");
  group.list("-N", "Matrix orders, or quick for a run of some 15 seconds", [&](Text text) {
    if (text == "quick") {
      command.quick = true;
    } else {
      overrides.orders.push_back(integer(text, 0, kMaxOrder));
    }
  });
  group.list("--nb", "Block sizes",
             [&](Text text) { overrides.block_sizes.push_back(integer(text, 1, kMaxOrder)); });
  group.list("-P", "Process rows",
             [&](Text text) { overrides.ps.push_back(integer(text, 1, kMaxGridSide)); });
  group.list("-Q", "Process columns, paired with the rows",
             [&](Text text) { overrides.qs.push_back(integer(text, 1, kMaxGridSide)); });
  group.value("--threshold", "NUMBER", "The residual that fails a test (16); 0 turns the check off",
              [&](Text text) { overrides.threshold = require(parse_real(text), "a finite number"); });
  group.value("--update-depth", "auto|K", "Columns eliminated per trailing update; K = NB is classic HPL",
              [&](Text text) { overrides.update_depth = text == "auto" ? 0 : integer(text, 1, kMaxOrder); });
}

void add_limit_options(CLI::App& app, Limits& limits) {
  const Group group(app, "Limits for each rank");
  group.value("--cpu-share", "auto|FRACTION",
              "The cores' part of the updates beside a GPU; 0 is the GPU alone",
              [&](Text text) { limits.cpu_share = share(text); });
  group.value("--gpu-memory", "SIZE", "The most GPU memory to take, as in 16G; the rest is streamed",
              [&](Text text) { limits.caps.gpu = size(text); });
  group.value("--host-memory", "SIZE", "The most host memory to take",
              [&](Text text) { limits.caps.host = size(text); });
  group.value("--gpu-sms", "COUNT", "Confine the GPU's work to this many multiprocessors",
              [&](Text text) { limits.gpu_sms = count(text); });
}

void add_cluster_options(CLI::App& app, BenchmarkCommand& command) {
  const Group group(app, "Between ranks");
  group.value("--transport", "NAME", "For GPU memory: staged, cuda-mpi, nccl, or the fastest (auto)",
              [&](Text text) {
                command.transport = require(transport_named(text), "auto, staged, cuda-mpi or nccl");
              });
  group.value("--stall-timeout", "SECONDS",
              "End a job that makes no progress for this long (300); 0 never does",
              [&](Text text) { command.stall_seconds = static_cast<double>(integer(text, 0, kMaxSeconds)); });
}

void add_benchmark_options(CLI::App& app, BenchmarkCommand& command) {
  app.add_option("FILE", "The input; HPL.dat in the working folder if not given. With -N none is needed")
      ->each([&](Text text) { command.input_file = text; });
  CLI::Option* dry_run =
      app.add_flag("--dry-run", command.dry_run, "Print the parameters and the memory needed");
  Group(app, "Options")
      .value("--json", "FILE", "Also write the results as JSON Lines",
             [&](Text text) { command.json_file = file_name(text); })
      ->excludes(dry_run);
  Group(app, "Options")
      .value("--trace", "FILE", "Write a timeline of all ranks, for Perfetto",
             [&](Text text) { command.trace_file = file_name(text); })
      ->excludes(dry_run);
  add_problem_options(app, command);
  add_limit_options(app, command.limits);
  add_cluster_options(app, command);
}

void add_placement_options(CLI::App& app, PlacementCommand& command) {
  const Group group(app, "Options");
  group.value("--json", "FILE", "Write the plan as JSON, in place of the table",
              [&](Text text) { command.json_file = file_name(text); });
  CLI::Option* topology = group.value("--topology", "FILE", "Plan for the node in this hwloc XML file",
                                      [&](Text text) { command.topology_file = file_name(text); });
  group
      .value("--ranks", "COUNT", "The ranks on that node (1)",
             [&](Text text) { command.ranks = count(text); })
      ->needs(topology);
  group
      .list("--gpus", "The PCI ids of its GPUs, in CUDA's order",
            [&](Text text) {
              if (!text.empty()) command.gpus.push_back(text);
            })
      ->needs(topology);
}

void reconcile(BenchmarkCommand& command) {
  if (command.quick && !command.overrides.orders.empty()) throw InputError("-N takes either quick or a list");
  if (command.quick && command.dry_run) {
    throw InputError("-N quick measures the machine, which --dry-run does not; give N as a number");
  }
  if (command.quick) command.overrides.orders = {0};
}

}  // namespace

Command parse_command_line(const std::vector<std::string>& arguments) {
  CLI::App app("Tandem HPL: the HPL (Linpack) benchmark on GPUs and CPUs together.", "xhpl");
  app.footer(
      "Start one rank per GPU, as in: mpirun -np 4 xhpl -N quick\n"
      "Exit status: 0 all tests passed, 1 bad input or environment, 2 a test failed or was skipped.");
  app.set_version_flag("--version",
                       fmt::format("Tandem HPL {} (commit {})", build_info::version(), build_info::commit()));
  app.get_formatter()->column_width(32);

  BenchmarkCommand benchmark{.arguments = arguments};
  add_benchmark_options(app, benchmark);
  add_site_options(app, benchmark.site);

  PlacementCommand placement;
  CLI::App& placement_app = *app.add_subcommand("placement", "Show each rank's GPU, cores and memory");
  placement_app.footer("");
  add_placement_options(placement_app, placement);
  add_site_options(placement_app, placement.site);

  DoctorCommand doctor;
  CLI::App& doctor_app = *app.add_subcommand("doctor", "Measure the machine and say what slows it down");
  doctor_app.footer("");
  Group(doctor_app, "Options")
      .value("--json", "FILE", "Also write the measurements and findings as JSON",
             [&](Text text) { doctor.json_file = file_name(text); });
  add_site_options(doctor_app, doctor.site);
  app.require_subcommand(0, 1);

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }

  if (app.get_subcommands().empty()) {
    reconcile(benchmark);
    return benchmark;
  }
  if (arguments[1] != app.get_subcommands().front()->get_name())
    throw InputError("a subcommand must come before its options");
  if (doctor_app.parsed()) return doctor;
  return placement;
}

}  // namespace tandem
