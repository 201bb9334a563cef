#include "app/command_line.hpp"

#include <iterator>
#include <map>
#include <sstream>

#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

Command parse(const std::string& line) {
  std::istringstream words("xhpl " + line);
  return parse_command_line({std::istream_iterator<std::string>(words), {}});
}

TEST_CASE("every benchmark option arrives") {
  const auto command = std::get<BenchmarkCommand>(parse(
      "-N 10,20 -N 0 my.dat --nb=8 -P 1,2 -Q4 --threshold -1 --update-depth 512 --json r.jsonl "
      "--cpu-share 0.25 --gpu-memory 16G --host-memory 1T --gpu-sms 8 --device cpu --threads 3 "
      "--threads-per-core 2 --bind keep --gpu-affinity 0:1 --cpu-affinity 0-3,8:4-7 --mem-affinity 1:0"));
  CHECK(command.input_file == "my.dat");
  CHECK(command.overrides.orders == std::vector<Index>{10, 20, 0});
  CHECK(command.overrides.block_sizes == std::vector<Index>{8});
  CHECK(command.overrides.ps == std::vector<Index>{1, 2});
  CHECK(command.overrides.qs == std::vector<Index>{4});
  CHECK(command.overrides.threshold == -1);
  CHECK(command.overrides.update_depth == 512);
  CHECK(command.json_file == "r.jsonl");
  CHECK(command.limits.cpu_share == 0.25);
  CHECK(command.limits.caps.gpu == Index{16} << 30);
  CHECK(command.limits.caps.host == Index{1} << 40);
  CHECK(command.limits.gpu_sms == 8);
  CHECK(command.site.device == machine::Device::Cpu);
  CHECK(command.site.threads == 3);
  CHECK(command.site.threads_per_core == 2);
  CHECK(command.site.bind == machine::Bind::Keep);
  CHECK(command.site.gpu_affinity == "0:1");
  CHECK(command.site.cpu_affinity == "0-3,8:4-7");
  CHECK(command.site.mem_affinity == "1:0");
}

TEST_CASE("auto and quick leave the choice to the program") {
  const auto command = std::get<BenchmarkCommand>(parse("-N quick --cpu-share auto --update-depth auto"));
  CHECK(command.overrides.quick);
  CHECK_FALSE(command.limits.cpu_share);
  CHECK(command.overrides.update_depth == 0);
}

TEST_CASE("--resume may name its file") {
  CHECK_FALSE(std::get<BenchmarkCommand>(parse("")).resume);
  CHECK(std::get<BenchmarkCommand>(parse("--resume -N 5")).resume == "");
  CHECK(std::get<BenchmarkCommand>(parse("a.dat --json r --resume")).resume == "");
  const auto command = std::get<BenchmarkCommand>(parse("--resume r a.dat"));
  CHECK(command.resume == "r");
  CHECK(command.input_file == "a.dat");
}

TEST_CASE("--emulate-fp64 takes a count, but not the input's name") {
  CHECK(std::get<BenchmarkCommand>(parse("a.dat")).moduli == 0);
  const std::map<std::string, int> counts{{"--emulate-fp64 12.dat", kDefaultModuli},
                                          {"12.dat --emulate-fp64", kDefaultModuli},
                                          {"--emulate-fp64 -N 5 12.dat", kDefaultModuli},
                                          {"12.dat --resume --emulate-fp64 12", 12},
                                          {"--emulate-fp64 16 12.dat", 16},
                                          {"--emulate-fp64=13 12.dat", 13}};
  for (const auto& entry : counts) {
    CAPTURE(entry.first);
    const auto command = std::get<BenchmarkCommand>(parse(entry.first));
    CHECK(command.moduli == entry.second);
    CHECK(command.input_file == "12.dat");
  }
}

TEST_CASE("the subcommands that solve say why they do not emulate") {
  CHECK(
      input_error_of([] { parse("accept --emulate-fp64 a.dat"); }).contains("criteria are for native FP64"));
  CHECK(input_error_of([] { parse("plan --emulate-fp64"); }).contains("only native rates"));
  CHECK(input_error_of([] { parse("tune --emulate-fp64 12"); }).contains("only native rates"));
  CHECK(input_error_of([] { parse("--emulate-fp64 accept"); }).contains("subcommand"));
  CHECK_FALSE(std::get<PrintCommand>(parse("accept --help")).text.contains("--emulate-fp64"));
}

TEST_CASE("a duration is seconds, minutes or hours") {
  CHECK(convert::duration("90") == 90);
  CHECK(convert::duration("0.5s") == 0.5);
  CHECK(convert::duration("10m") == 600);
  CHECK(convert::duration("1.5h") == 5400);
  CHECK(convert::duration("0") == 0);
  CHECK(convert::duration("1000h") == 3.6e6);
  for (const char* text :
       {"", "m", "-1s", "1001h", "10ms", "1d", "1h30m", "1:30", "1,5h", "nan", "infs", "1e999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(convert::duration(text), Unexpected);
  }
}

TEST_CASE("a positive number is finite and has no separator") {
  CHECK(convert::positive("0.25") == 0.25);
  CHECK(convert::positive("4.5e4") == 45'000);
  for (const char* text : {"", "0", "-0", "-3", "45,000", "45 000", "5W", "nan", "inf", "1e999", "0x10"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(convert::positive(text), Unexpected);
  }
}

TEST_CASE("placement takes a described machine") {
  const auto command =
      std::get<PlacementCommand>(parse("placement --topology a.xml --ranks 2 --gpus a,b --bind keep"));
  CHECK(command.topology_file == "a.xml");
  CHECK(command.ranks == 2);
  CHECK(command.gpus == std::vector<std::string>{"a", "b"});
  CHECK(command.site.bind == machine::Bind::Keep);
  CHECK(std::get<PrintCommand>(parse("placement --help")).text.contains("--topology"));
}

TEST_CASE("doctor takes the placement options and none of a run's") {
  const auto command = std::get<DoctorCommand>(parse("doctor --json a.json --threads 3"));
  CHECK(command.json_file == "a.json");
  CHECK(command.site.threads == 3);
  CHECK(input_error_of([] { parse("doctor -N 100"); }).contains("-N"));
  CHECK(input_error_of([] { parse("doctor placement"); }).contains("placement"));
}

TEST_CASE("a bad option is an error that names it") {
  const std::string line = GENERATE(
      "-N 1e5", "-N 100,000", "-N 010", "-N -1", "-N 5,quick", "--dry-run -N quick", "-N", "--nb 0", "-P 0",
      "-Q 2.5", "--threshold nan", "--threshold inf", "--threshold 1 --threshold 2", "--update-depth 0",
      "--cpu-share 1.5", "--cpu-share nan", "--gpu-memory lots", "--host-memory 0", "--gpu-sms 0",
      "--device tpu", "--threads 0", "--bind none", "--json --dry-run", "--json a --dry-run", "--frobnicate",
      "--repeat 0", "--resume --dry-run", "--resume a.dat --json r", "--emulate-fp64 0", "--emulate-fp64 11",
      "--emulate-fp64 17", "--emulate-fp64 -1", "--emulate-fp64 12.5", "--emulate-fp64 12,14",
      "--emulate-fp64 --device cpu");
  CAPTURE(line);
  CHECK(input_error_of([&] { parse(line); }).contains(line.substr(0, line.find(' '))));
}

TEST_CASE("options that placement would ignore are refused") {
  CHECK(input_error_of([] { parse("placement --ranks 2"); }).contains("--topology"));
  CHECK(input_error_of([] { parse("--threads 2 placement"); }).contains("subcommand"));
}

TEST_CASE("the stall timeout is a duration, and not one that any delay exceeds") {
  const auto seconds = [](const std::string& text) {
    return std::get<BenchmarkCommand>(parse("--stall-timeout " + text)).cluster.stall_seconds;
  };
  CHECK(seconds("0") == 0);
  CHECK(seconds("90") == 90);
  CHECK(seconds("5m") == 300);
  CHECK(input_error_of([&] { seconds("0.1"); }).contains("at least a second"));
}

}  // namespace
}  // namespace tandem::test
