#include "report/page.hpp"

#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include "report/chart.hpp"
#include "report/numbers.hpp"
#include "support/catch.hpp"

namespace tandem::report {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

std::vector<Point> line_of(const std::string& svg) {
  const std::string_view opening = "<polyline points=\"";
  std::istringstream numbers(svg.substr(svg.find(opening) + opening.size()));
  std::vector<Point> points;
  char comma = 0;
  for (Point point; numbers >> point.x >> comma >> point.y;) points.push_back(point);
  return points;
}

TEST_CASE("Broken UTF-8 and control characters are replaced, and other text is kept") {
  CHECK(printable("Größe\u00a0節点\u3000😀\ta\n") == "Größe\u00a0節点\u3000😀\ta\n");
  CHECK(printable("caf\xe9 1") == "caf\uFFFD 1");
  CHECK(printable("\xe2\x82<") == "\uFFFD<");
  CHECK(printable("\xc0\xbc") == "\uFFFD\uFFFD");  // an overlong <
  CHECK(printable(std::string("a\0b\x1b[2J\xc2\x9b\r", 10)) == "a\uFFFDb\uFFFD[2J\uFFFD\uFFFD");
  CHECK(printable("a\r\nb") == "a\nb");
  CHECK(shortened("aé", 2) == "a…");
  CHECK(shortened("aé", 3) == "aé");
}

TEST_CASE("Escaped bytes hold no markup, whatever they were") {
  std::mt19937 random(1);
  const std::string_view bytes = "<>\"'&a\r\n\x01\x80\xbc\xc0\xc2\xe2\xed\xf0\xff";
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (random() % 8 != 0) text += bytes[random() % bytes.size()];
    const std::string escaped = html_text(text);
    REQUIRE(escaped.find_first_of("<>\"'\r\x01\xc0\xff") == std::string::npos);
    REQUIRE(printable(escaped) == escaped);
  }
}

TEST_CASE("A spreadsheet cannot take text for a formula or a number") {
  CHECK(csv_text("").empty());
  CHECK(csv_text("node-1") == "\"node-1\"");
  CHECK(csv_text("a,\"b\"") == "\"a,\"\"b\"\"\"");
  for (const std::string text :
       {"=A1", "+1", "-1", "@SUM(A1)", "\t1", " =A1", "＝A1", "0324", "mar01", "TRUE", "0000:17:00.0"})
    CHECK(csv_text(text) == "\"'" + text + "\"");
  CHECK(csv_text("a;=A1") == "\"a;'=A1\"");
  CHECK(csv_text("a\r\n=A1") == "\"a\n'=A1\"");
}

TEST_CASE("Numbers are grouped and scaled") {
  CHECK(grouped(Index{999}) == "999");
  CHECK(grouped(-1234567.89, 1) == "-1,234,567.9");
  CHECK(show_rate(66.876) == "66.88 GFLOP/s");
  CHECK(show_rate(4.5e8) == "450.0 PFLOP/s");
  CHECK(show_rate(std::nullopt).empty());
  CHECK(show_change(0.948) == "-5.2%");
  CHECK(show_change(0.99999) == "0%");
  CHECK(show_residual(kNaN) == "NaN");
}

TEST_CASE("A chart of many points is small and keeps its one dip") {
  Series series{.mark = Mark::Line};
  for (int at = 0; at < 200'000; ++at)
    series.points.push_back({1.0 * at, at == 77'777 ? 50.0 : 100.0 + at % 2});
  const std::string svg = draw({.series = {series}}, true).text();
  CHECK(svg.size() < 30'000);
  const std::vector<Point> line = line_of(svg);
  CHECK(std::ranges::count_if(line, [&](const Point& point) { return point.y > line.front().y + 50; }) == 1);

  series.mark = Mark::Dots;
  CHECK(draw({.series = {series}}, true).text().size() < 30'000);
}

TEST_CASE("Any values give a chart inside its frame") {
  const double first = GENERATE(0.0, -3.0, 1e-300, 7.0, 1e99);
  const double second = GENERATE(0.0, 7.0, 7.0 + 1e-15, 1e308, kNaN);
  const Chart chart{.series = {{.mark = Mark::Line, .points = {{first, first}, {second, second}}}},
                    .levels = {{.y = second}}};
  const std::string svg = draw(chart, false).text();
  CHECK(svg.size() < 5000);
  CHECK_FALSE(svg.contains("nan"));
  REQUIRE_FALSE(line_of(svg).empty());
  for (const auto& [x, y] : line_of(svg)) CHECK((x >= 0 && x <= 370 && y >= 0 && y <= 190));
  CHECK_FALSE(has_points({.series = {{.points = {{first, kNaN}}}}}));
}

TEST_CASE("Every text of a document is escaped") {
  const std::string text = "\"><b id=x>";
  const Chart chart{text, text, {{text, Mark::Dots, {{0, 1}}}}, {{text, 1}}, {text}};
  const std::vector<Block> blocks{Paragraph{text}, Facts{{{text, text}}}, Listing{text, text},
                                  Table{text, {{text}}, {{{text}}}}, Charts{{chart}}};
  const std::string page = html_page(
      {text, text, {text, Tone::Bad, {text}}, {{text, text, text}}, {{text, blocks}}, {text}, text});
  CHECK_FALSE(page.contains("<b id"));
  CHECK(page.contains("<h1>&#34;&#62;&#60;b id=x&#62;</h1>"));
}

TEST_CASE("A page says what it leaves out") {
  Table table{.columns = {{"Host"}, {"Never filled"}}, .left_out = 1000};
  table.rows.assign(kMostRows + 5, {{std::string(10 * kLongestText, 'x'), ""}});
  const std::string page = html_page({.sections = {{"Nodes", {table}}}});
  CHECK(page.contains("1,005 more rows not shown"));
  CHECK_FALSE(page.contains("Never filled"));
  CHECK(page.size() < 2 * kMostRows * kLongestText);
}

}  // namespace
}  // namespace tandem::report
