#include "formats/netlib_text.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "formats/emulation_mark.hpp"
#include "formats/names.hpp"

namespace tandem {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string rule(char stroke) { return std::string(80, stroke) + '\n'; }

// Breaks what could pass for the numbers of a result row: four integers, then a decimal.
void break_row_of_numbers(std::string& line) {
  int integers = 0;
  for (std::size_t at = 0; (at = line.find_first_not_of(' ', at)) != std::string::npos;) {
    const std::size_t end = std::min(line.find_first_not_of(kDigits, at), line.size());
    if (integers >= 4 && end > at && line[end] == '.') line.insert(end, 1, '\\');
    integers = end == line.size() || line[end] == ' ' ? integers + 1 : 0;
    at = line.find(' ', at);
  }
}

template <class Value, class Show = std::identity>
std::string echo_list(std::string_view label, const std::vector<Value>& values, Show show = {}) {
  constexpr std::size_t kValuesPerLine = 8;
  std::string text = fmt::format("{:<7}:", label);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && i % kValuesPerLine == 0) text += "\n        ";
    text += fmt::format("{:>8} ", std::invoke(show, values[i]));
  }
  return text + '\n';
}

std::string_view form(bool transposed) { return transposed ? "transposed form" : "no-transposed form"; }

std::string check_description(double threshold) {
  return rule('-') + fmt::format(
                         "\n- The matrix A is randomly generated for each test.\n"
                         "- The following scaled residual check will be computed:\n"
                         "      ||Ax-b||_oo / ( eps * ( || x ||_oo * || A ||_oo + || b ||_oo ) * N )\n"
                         "- The relative machine precision (eps) is taken to be {:26.6e}\n"
                         "- Computational tests pass if scaled residuals are less than {:19.1f}\n\n",
                         0x1p-53, threshold);
}

std::string time_line(std::string_view label, std::chrono::system_clock::time_point time) {
  return fmt::format("HPL_pdgesv() {:<10} {:%a %b %e %H:%M:%S %Y}\n\n", label,
                     fmt::localtime(std::chrono::system_clock::to_time_t(time)));
}

std::string residual_lines(const Check& check, Verdict verdict) {
  std::string text =
      rule('-') + fmt::format("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {:>16.8e} ...... {}\n",
                              check.residual, verdict == Verdict::Passed ? "PASSED" : "FAILED");
  if (verdict == Verdict::Passed || std::isnan(check.residual)) return text;
  return text + fmt::format(
                    "||Ax-b||_oo  . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
                    "||A||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
                    "||A||_1  . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
                    "||x||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
                    "||x||_1  . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n"
                    "||b||_oo . . . . . . . . . . . . . . . . . . . = {:>18.6f}\n",
                    check.r_inf, check.a_inf, check.a_one, check.x_inf, check.x_one, check.b_inf);
}

}  // namespace

std::string added_line(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string line = quoted.substr(1, quoted.size() - 2);
  for (std::size_t at = 0; (at = line.find('"', at)) != std::string::npos;)
    line.erase(at - 1, 1);  // its escape
  for (const std::string_view word : {"WR", "WC", "Gflops", "PASSED", "FAILED", "_oo/", "HPLinpack"}) {
    for (std::size_t at = 0; (at = line.find(word, at)) != std::string::npos;) line.insert(++at, 1, '\\');
  }
  break_row_of_numbers(line);
  if (line.starts_with('W')) line.insert(0, 1, ' ');
  return line + '\n';
}

std::string banner(std::string_view version) {
  return rule('=') + fmt::format("HPLinpack 2.3  --  Tandem HPL {}\n", version) + rule('=');
}

std::string parameter_echo(const Sweep& sweep) {
  const auto name = [](auto code) { return name_of(code); };
  std::string text = "\nThe following parameter values will be used:\n\n";
  text += echo_list("N", sweep.orders);
  text += echo_list("NB", sweep.block_sizes);
  text += fmt::format("PMAP   : {} process mapping\n", name_of(sweep.grids.front().mapping));
  text += echo_list("P", sweep.grids, &Grid::p);
  text += echo_list("Q", sweep.grids, &Grid::q);
  text += echo_list("PFACT", sweep.pfacts, name);
  text += echo_list("NBMIN", sweep.nbmins);
  text += echo_list("NDIV", sweep.ndivs);
  text += echo_list("RFACT", sweep.rfacts, name);
  text += echo_list("BCAST", sweep.broadcasts, name);
  text += echo_list("DEPTH", sweep.lookaheads);
  text += fmt::format("SWAP   : {}", name_of(sweep.swap));
  if (sweep.swap == Swap::Mix) text += fmt::format(" (threshold = {})", sweep.swap_threshold);
  text += fmt::format("\nL1     : {}\nU      : {}\n", form(sweep.l1_transposed), form(sweep.u_transposed));
  text += fmt::format("EQUIL  : {}\n", sweep.equilibration ? "yes" : "no");
  text += fmt::format("ALIGN  : {} double precision words\n\n", sweep.alignment);
  return sweep.checks() ? text + check_description(sweep.threshold) : text;
}

std::string result_header() {
  return rule('=') + "T/V                N    NB     P     Q               Time                 Gflops\n" +
         rule('-');
}

std::string result_block(const Problem& problem, const Result& result, Verdict verdict) {
  std::string text =
      fmt::format("{}{:12} {:5} {:5} {:5} {:18.2f}    {:>19.4e}\n", variant_code(problem), problem.n,
                  problem.nb, problem.grid.p, problem.grid.q, result.seconds, result.gflops);
  if (const int moduli = problem.algorithm.moduli; moduli > 0)
    text += added_line(fmt::format("Not a native result: {}", show_emulation(moduli, result.emulated_share)));
  text += time_line("start time", result.start);
  text += time_line("end time", result.end);
  if (result.check) text += residual_lines(*result.check, verdict);
  return text;
}

std::string summary(const Tally& tally, bool checked) {
  const auto count = [](Index tests, std::string_view what) {
    return fmt::format("{:15} tests {}\n", tests, what);
  };
  std::string text =
      rule('=') + fmt::format("\nFinished {:6} tests with the following results:\n", tally.total());
  if (checked) {
    text += count(tally.passed, "completed and passed residual checks,");
    text += count(tally.failed, "completed and failed residual checks,");
  } else {
    text += count(tally.unchecked, "completed without checking,");
    if (tally.failed > 0) text += count(tally.failed, "failed with NaN or infinity,");
  }
  text += count(tally.skipped, "skipped because of illegal input values.");
  return text + rule('-') + "\nEnd of Tests.\n" + rule('=');
}

}  // namespace tandem
