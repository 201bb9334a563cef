#include "campaign/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "formats/emulation_mark.hpp"
#include "formats/names.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"

namespace tandem {
namespace {

constexpr std::size_t kPlaces = 10;

// Tiny tests reach a few MFLOP/s.
std::string show_rate(double gflops) { return fmt::format("{:.{}f}", gflops, gflops < 10 ? 4 : 1); }
std::string show_spread(const Spread& spread) { return fmt::format("{:.1f}%", 100 * spread.relative()); }

std::string mark_if_emulated(const Sweep& sweep) {
  return sweep.moduli > 0 ? "; " + show_arithmetic(sweep.moduli) : "";
}

// The first row has the titles. A column with nothing under its title is left out.
std::string lay_out(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    std::size_t width = 0;
    for (std::size_t row = 1; row < rows.size(); ++row) width = std::max(width, rows[row][column].size());
    if (width == 0) continue;
    width = std::max(width, rows.front()[column].size());
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row] += fmt::format("{:>{}}", rows[row][column], width + 2);
  }
  std::string text;
  for (const std::string& line : lines) text += added_line(line);
  return text;
}

}  // namespace

std::string Ranking::add(const Score& score) {
  if ((score.verdict == Verdict::Passed || score.verdict == Verdict::Unchecked) &&
      std::isfinite(score.gflops)) {
    rates_.push_back(score.gflops);
    if (score.gflops_per_watt && std::isfinite(*score.gflops_per_watt))
      efficiencies_.push_back(*score.gflops_per_watt);
  }
  const Index repeats = sweep_.repeats;
  if (++tests_ % repeats != 0) return "";

  const std::vector<double> rates = std::exchange(rates_, {});
  const std::vector<double> efficiencies = std::exchange(efficiencies_, {});
  const auto line = [&](const std::string& text) {
    return repeats == 1 ? ""
                        : added_line(fmt::format("Tests {} to {}: {}", tests_ - repeats + 1, tests_, text));
  };
  if (std::ssize(rates) < repeats)
    return line(fmt::format("no median, since {} failed or did not run", repeats - std::ssize(rates)));

  Setting setting{tests_ - repeats, spread_of(rates)};
  if (std::ssize(efficiencies) == repeats) setting.gflops_per_watt = spread_of(efficiencies).median;
  const Spread& gflops = setting.gflops;
  ++ranked_;
  best_.insert(std::ranges::upper_bound(best_, gflops.median, std::greater{},
                                        [](const Setting& other) { return other.gflops.median; }),
               setting);
  if (best_.size() > kPlaces) best_.pop_back();
  return line(fmt::format("median {} GFLOP/s, from {} to {}, spread {}{}", show_rate(gflops.median),
                          show_rate(gflops.lowest), show_rate(gflops.highest), show_spread(gflops),
                          mark_if_emulated(sweep_)));
}

std::vector<std::string> Ranking::cells(const Setting& setting) const {
  const Problem problem = sweep_.test(setting.first_test);
  const Algorithm& algorithm = problem.algorithm;
  // The echo has the parameters that all tests share.
  const auto if_swept = [](const auto& list, const auto& value) {
    return list.size() > 1 ? fmt::format("{}", value) : "";
  };
  return {show_rate(setting.gflops.median),
          sweep_.repeats > 1 ? show_spread(setting.gflops) : "",
          setting.gflops_per_watt ? fmt::format("{:.2f}", *setting.gflops_per_watt) : "",
          std::to_string(problem.n),
          std::to_string(problem.nb),
          fmt::format("{}x{}", problem.grid.p, problem.grid.q),
          if_swept(sweep_.lookaheads, algorithm.lookahead),
          if_swept(sweep_.broadcasts, name_of(algorithm.broadcast)),
          if_swept(sweep_.rfacts, name_of(algorithm.rfact)),
          if_swept(sweep_.ndivs, algorithm.ndiv),
          if_swept(sweep_.pfacts, name_of(algorithm.pfact)),
          if_swept(sweep_.nbmins, algorithm.nbmin),
          std::to_string(setting.first_test + 1)};
}

std::string Ranking::table() const {
  if (best_.size() < 2) return "";
  const Index settings = tests_ / sweep_.repeats;
  std::string title =
      fmt::format("Ranking: the best {} of {}", best_.size(), show_count(settings, "setting"));
  if (sweep_.repeats > 1) title += fmt::format(", by the median of {} tests", sweep_.repeats);
  if (!sweep_.checks()) title += ", all unchecked";
  title += mark_if_emulated(sweep_);
  if (ranked_ < settings)
    title += fmt::format("; {} left out for a failed or skipped test", settings - ranked_);

  std::vector<std::vector<std::string>> rows{{"GFLOP/s", "Spread", "Per watt", "N", "NB", "Grid", "DEPTH",
                                              "BCAST", "RFACT", "NDIV", "PFACT", "NBMIN", "Test"}};
  for (const Setting& setting : best_) rows.push_back(cells(setting));
  return '\n' + added_line(title) + lay_out(rows);
}

}  // namespace tandem
