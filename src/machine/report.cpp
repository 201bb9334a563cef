// The output of `xhpl placement`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "machine/planner.hpp"
#include "machine/site.hpp"
#include "machine/text.hpp"

namespace tandem::machine {

std::string placement_table(const Placement& placement) {
  using Row = std::array<std::string, 8>;
  std::vector<Row> rows{{"Rank", "Host", "GPU", "NUMA", "NIC", "Driver CPU", "Threads", "Compute CPUs"}};
  for (const auto& place : placement.ranks) {
    rows.push_back({std::to_string(place.rank), place.host, place.gpu.value_or(""), format_list(place.numa),
                    place.nic, std::to_string(place.driver_cpu), std::to_string(place.compute_cpus.size()),
                    format_list(place.compute_cpus)});
  }

  std::array<std::size_t, std::tuple_size_v<Row>> widths{};
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string table;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      table += fmt::format("{:<{}}  ", row[column].empty() ? "-" : row[column], widths[column]);
    }
    table += row.back() + '\n';
  }
  for (const auto& notice : placement.notices) table += fmt::format("Notice: {}\n", notice);
  return table;
}

std::string placement_json(const Placement& placement) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json ranks = Json::array();
  for (const auto& place : placement.ranks) {
    ranks.push_back({{"rank", place.rank},
                     {"host", or_null(place.host)},
                     {"gpu", or_null(place.gpu.value_or(""))},
                     {"cpus", busy_cpus(place.compute_cpus, place.driver_cpu)},
                     {"numa", place.numa},
                     {"visible_gpus", place.visible_gpus},
                     {"threads", place.compute_cpus.size()},
                     {"driver_cpu", place.driver_cpu},
                     {"nic", or_null(place.nic)}});
  }
  return Json{{"ranks", ranks}, {"notices", placement.notices}}.dump(2) + '\n';
}

}  // namespace tandem::machine
