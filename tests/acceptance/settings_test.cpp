#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "acceptance/host_list.hpp"
#include "acceptance/network.hpp"
#include "acceptance/problems.hpp"
#include "app/command_line.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/input_error.hpp"
#include "support/catch.hpp"

namespace tandem::acceptance {
namespace {

using Names = std::vector<std::string>;
using Stages = std::vector<Stage>;

Settings settings_from(Names options, const std::optional<std::string>& config = std::nullopt) {
  options.insert(options.begin(), {"xhpl", "accept"});
  return settings_of(std::get<AcceptCommand>(parse_command_line(options)),
                     config ? std::optional(InputFile{"c.conf", *config}) : std::nullopt);
}

void check_refusal(const std::function<void()>& action, const std::string& cause) {
  std::string message = "no error";
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  INFO(message << ", where this was expected: " << cause);
  CHECK(message.contains(cause));
}

// Nodes with four GPUs each.
Provenance cluster_of(int nodes) {
  Provenance provenance;
  for (int rank = 0; rank < 4 * nodes; ++rank) {
    provenance.ranks.push_back({.host = fmt::format("n{}", rank / 4),
                                .node = rank / 4,
                                .threads = 8,
                                .node_bytes_available = Index{256} << 30,
                                .cpu_gflops = 300,
                                .gpu = {.name = "GPU", .uuid = std::to_string(rank)},
                                .gpu_bytes_available = Index{16} << 30,
                                .gpu_gflops = 4000});
  }
  return provenance;
}

}  // namespace

TEST_CASE("the sample config files are read") {
  std::map<std::string, Settings> samples;
  for (const auto& file : std::filesystem::directory_iterator(SAMPLES)) {
    if (file.path().extension() == ".conf")
      samples[file.path().stem()] = settings_from({}, load_input(file.path()));
  }
  const Settings& gpus = samples.at("accept-gpu-cluster");
  CHECK(gpus.stages.value().size() == 5);
  CHECK(gpus.burn_in_seconds == 12 * 3600);
  CHECK(gpus.criteria.min_rpeak_share == 0.5);
  CHECK(gpus.criteria.ecc == Demand::Required);
  CHECK(samples.at("accept-cpu-cluster").criteria.nodes == 100);
  CHECK(!samples.at("accept-health").criteria.has_contract_rate());
}

TEST_CASE("a config file reads the same however it is saved, and options override it") {
  const Criteria expected{.min_node_gflops = 2700, .max_spread = 0.02};
  CHECK(settings_from({}, "min-node-gflops=2700\nmax-spread=2%\n").criteria == expected);
  CHECK(settings_from({}, "\uFEFF# a = b\r\n\tmin-node-gflops\t=\u00A02.7e3# = 5\r\n\r\nmax-spread = 2 %")
            .criteria == expected);
  CHECK(settings_from({"--min-node-gflops", "2700"}, "max-spread = 2%\nmin-node-gflops = 1").criteria ==
        expected);
}

TEST_CASE("a config file that could be misread is refused") {
  using namespace std::string_literals;
  const std::map<std::string, std::string> causes{
      {"\nmin_node_gflops = 1", "c.conf, line 2: 'min_node_gflops' is not a key; the keys are stages"},
      {"emulate-fp64 = 14", "'emulate-fp64' is not a key"},
      {"nodes 4", "expected key = value"},
      {"nodes = 4 8", "found '4 8' for nodes"},
      {"nodes =", "found '' for nodes"},
      {"nodes = 4\nnodes = 5", "line 2: nodes is already set in line 1"},
      {"min-gpu-gflops = 40,000", "no thousands separator"},
      {"min-gpu-gflops = nan", "a number above 0"},
      {"max-spread = 0.05", "as in 5%"},
      {"ecc = yes", "one of ignore, auto, require"},
      {"stages = gpu node", "one of gpu, node"},
      {"stages = burn-in", "needs a time"},
      {"duration = 12", "with its unit"},
      {"soak = 5", "with its unit"},
      {"stages = node\nduration = 3h", "burn-in is not among the stages"},
      {"rpeak-gflops = 100", "give both"},
      {"# nothing", "sets nothing"},
      {"\xFF\xFEn\0o\0"s, "UTF-16"}};
  for (const auto& entry : causes) check_refusal([&] { settings_from({}, entry.first); }, entry.second);
}

TEST_CASE("stages run in their order, where there is something to test") {
  using enum Stage;
  CHECK(agenda_of(settings_from({}), true, 2).stages == Stages{Gpu, Node, Network, System});
  CHECK(agenda_of(settings_from({"--duration", "1h"}), false, 1).stages == Stages{Node, System, BurnIn});
  CHECK(agenda_of(settings_from({"--stages", "system,gpu,gpu"}), true, 2).stages == Stages{Gpu, System});
  CHECK(agenda_of(settings_from({"--stages", "node"}, "duration = 1h"), true, 2).stages == Stages{Node});
  check_refusal([] { settings_from({"--duration", "1h"}, "stages = node"); }, "not among the stages");

  const Agenda across = agenda_of(settings_from({"--across-nodes", "--duration", "1h"}), true, 2);
  CHECK(across.stages == Stages{Network, System});
  CHECK(across.deferred == Stages{Gpu, Node, BurnIn});

  const Settings alone = settings_from({"--one-of", "n[1-2]", "--duration", "1h"});
  CHECK(agenda_of(alone, true, 1).stages == Stages{Gpu, Node, BurnIn});
  CHECK(agenda_of(alone, true, 1).deferred == Stages{Network, System});
  check_refusal([&] { agenda_of(alone, true, 2); }, "one node");
}

TEST_CASE("a short burn-in has short solves, unless that would cost a rate") {
  const std::string config = "stages = burn-in\nduration = 30s";
  CHECK(settings_from({}, config).time_for_a_solve() == 30);
  CHECK(settings_from({"--time", "1m"}, config).time_for_a_solve() == 60);
  CHECK(!settings_from({"--min-system-gflops", "1"}, config).time_for_a_solve());
  CHECK(!settings_from({"--stages", "system,burn-in"}, config).time_for_a_solve());
}

TEST_CASE("lists of hosts") {
  CHECK(expand_hosts("login,n[08-10,7]") == Names{"login", "n08", "n09", "n10", "n7"});
  CHECK(expand_hosts("r[1-2]n[9-10]x") == Names{"r1n9x", "r1n10x", "r2n9x", "r2n10x"});
  for (const char* bad : {"", "a,", ",a", "a b", "a[", "a]", "a[]", "a[2-1]", "a[1-2-3]", "a[x]", "a[[1]]",
                          "a[0-999999999999999999]", "a[1-2000]b[1-2000]"})
    check_refusal([&] { expand_hosts(bad); }, "the list of hosts");
  CHECK(listed_name("n[1-3]", {"", "n2.example.org"}) == "n2");
}

TEST_CASE("every node has several partners, and one at a time") {
  for (int nodes = 2; nodes < 40; ++nodes) {
    for (int node = 0; node < nodes; ++node) {
      std::set<int> partners;
      for (const int turn : turns_for(nodes)) {
        const int partner = partner_of(node, nodes, turn);
        REQUIRE(partner_of(partner, nodes, turn) == node);
        if (partner != node) partners.insert(partner);
      }
      REQUIRE(std::ssize(partners) >= std::min(nodes - 1, 3));
    }
  }
}

TEST_CASE("a given N keeps each rank's part of the matrix the same in every stage") {
  const Wanted wanted{.overrides = {.orders = {40000}, .ps = {2}, .qs = {8}}, .launched = 16};
  const Problems whole = choose_problems(wanted, cluster_of(4), 0);
  CHECK(std::tuple(whole.gpu.n, whole.node.n, whole.system.n) == std::tuple(10000, 20000, 40000));
  CHECK(whole.system.grid == Grid{2, 8});
  const Problems fewer = choose_problems(wanted, cluster_of(3), 0);
  CHECK(std::tuple(fewer.gpu.n, fewer.node.n, fewer.system.n) == std::tuple(10000, 20000, 34641));
  CHECK(fewer.system.grid == Grid{3, 4});
}

TEST_CASE("a weak node gets its peers' problem, and the planned grid has every rank") {
  const Wanted wanted{.launched = 68};
  const Problems sound = choose_problems(wanted, cluster_of(17), 0);
  CHECK(grid_size(sound.system.grid) == 68);

  Provenance cluster = cluster_of(17);
  for (const int rank : {0, 1, 2, 3}) cluster.ranks[rank].gpu_gflops = 10;
  for (const int rank : {0, 67}) {
    CHECK(choose_problems(wanted, cluster, rank).gpu.n == sound.gpu.n);
    CHECK(choose_problems(wanted, cluster, rank).node.n == sound.node.n);
  }
  cluster.ranks[0].gpu_bytes_available /= 10;
  CHECK(choose_problems(wanted, cluster, 0).gpu.n == choose_problems(wanted, cluster, 67).gpu.n);
  CHECK(choose_problems(wanted, cluster, 67).gpu.n > sound.gpu.n * 3 / 4);
}

TEST_CASE("a problem that would prove too little is refused") {
  const auto refuses = [](const Wanted& wanted, const char* cause) {
    check_refusal([&] { require_acceptable(wanted); }, cause);
  };
  refuses({.file = Sweep{.orders = {100}, .threshold = -16}}, "residual check");
  refuses({.overrides = {.threshold = 1e9}}, "residual check");
  refuses({.overrides = {.orders = {0}}}, "tests nothing");
  refuses({.overrides = {.orders = {10, 20}}}, "one problem");
  refuses({.overrides = {.ps = {2}, .qs = {2}}, .launched = 5}, "all 5 ranks");
}

}  // namespace tandem::acceptance
