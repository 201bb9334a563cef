#include "model/made_up.hpp"
#include "support/catch.hpp"

namespace tandem::model {

TEST_CASE("A table is linear between its points, level before them and keeps a rising slope after them") {
  const Table table{{100, 200}, {10, 20, 40}, {{1, 2, 6}, {3, 4, 2}}};
  CHECK(table.at(100, 20) == 2);
  CHECK(table.at(100, 30) == 4);
  CHECK(table.at(150, 15) == 2.5);
  CHECK(table.at(1, 1) == 1);
  CHECK(table.at(100, 60) == 10);
  CHECK(table.at(300, 10) == 5);
  CHECK(table.at(200, 60) == 2);
  CHECK(table.at_most_last(100, 60) == 6);
}

TEST_CASE("Figures survive their file") {
  Figures figures = ideal_gpu();
  figures.panel.taken = {{100, 200}, {10}, {{0.1}, {1.0 / 3}}};
  const Figures read = from_json_text(to_json_text(figures));
  CHECK(read.panel.taken.values == figures.panel.taken.values);
  CHECK(to_json_text(read) == to_json_text(figures));
}

TEST_CASE("The network has the bandwidth of the direct transport that was chosen") {
  const std::vector<TransportTrial> trials{
      {Transport::Staged, 5e9}, {Transport::CudaMpi, 160e9}, {Transport::Nccl, 1e9}};
  Network network{.gb_per_s = 8};
  network.use_transport({Transport::Staged, trials});
  CHECK_FALSE(network.direct);
  CHECK(network.gb_per_s == 8);
  network.use_transport({Transport::CudaMpi, trials});
  CHECK(network.direct);
  CHECK(network.gb_per_s == 160);
}

TEST_CASE("Edited figures may have comments, and a wrong type is named by its key") {
  std::string text = to_json_text(ideal_gpu());
  CHECK(to_json_text(from_json_text("// assumed\n" + text)) == text);

  text.replace(text.find("\"direct\": "), 10, R"("direct": "yes", "was": )");
  CHECK_THROWS_WITH(from_json_text(text),
                    Catch::StartsWith("the figures are damaged: (/network/direct) type must be boolean"));
}

TEST_CASE("Impossible figures are refused") {
  CHECK_THROWS_AS(from_json_text("{"), std::runtime_error);
  CHECK_THROWS_AS(from_json_text("{}"), std::runtime_error);

  Figures figures = ideal_gpu();
  SECTION("a rate of 0") { figures.update_gflops = constant(0); }
  SECTION("a negative time") { figures.prepare.taken = constant(-1); }
  SECTION("a missing value") { figures.panel.alone.extents = {1, 2}; }
  SECTION("points out of order") { figures.panel.beside = {{2, 1}, {1}, {{0}, {0}}}; }
  SECTION("a GPU without a link") { figures.host_link = {}; }
  CHECK_THROWS_AS(from_json_text(to_json_text(figures)), std::runtime_error);
}

}  // namespace tandem::model
