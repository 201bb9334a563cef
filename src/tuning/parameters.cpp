#include "tuning/parameters.hpp"

#include <algorithm>

namespace tandem::tuning {
namespace {

using Codes = std::vector<Index>;

template <class Value>
Codes codes_of(const std::vector<Value>& values) {
  Codes codes(values.size());
  std::ranges::transform(values, codes.begin(), [](Value value) { return static_cast<Index>(value); });
  return codes;
}

Codes codes_of(Swap swap) { return {static_cast<Index>(swap)}; }

template <class Value, class Listed>
Parameter parameter(const std::string& name, Value Algorithm::* member, Listed Sweep::* listed,
                    const std::function<Codes(const Grid&, bool)>& choices, const std::string& merit,
                    const std::string& idle_because = "") {
  return {.name = name,
          .get = [=](const Algorithm& algorithm) { return static_cast<Index>(algorithm.*member); },
          .set = [=](Algorithm& algorithm, Index code) { algorithm.*member = static_cast<Value>(code); },
          .listed_in = [=](const Sweep& sweep) { return codes_of(sweep.*listed); },
          .choices = choices,
          .idle_because = idle_because,
          .merit = merit};
}

auto always(const Codes& codes) {
  return [codes](const Grid&, bool) { return codes; };
}

Codes broadcasts(const Grid& grid, bool) {
  if (grid.q == 1) return {};
  // Between two ranks, all rings are the same one message.
  return grid.q == 2 ? Codes{1, 6} : Codes{1, 3, 5, 6, 0, 2, 4};
}

}  // namespace

std::vector<Parameter> algorithm_parameters() {
  const std::string usual = "the solver's default; 'xhpl tune' tries the others";
  return {
      parameter("DEPTH", &Algorithm::lookahead, &Sweep::lookaheads, always({1, 2, 0}),
                "one panel of look-ahead hides the panel behind the update, and more only take memory"),
      parameter(
          "BCAST", &Algorithm::broadcast, &Sweep::broadcasts, broadcasts,
          "the model expects no route to be clearly faster, and this one serves the next panel's owner first",
          "Q = 1"),
      parameter(
          "SWAP", &Algorithm::swap, &Sweep::swap,
          [](const Grid& grid, bool) { return grid.p > 2 ? Codes{2, 0} : Codes{}; },
          "the mix takes few messages for narrow chunks and few bytes for wide ones", "P <= 2"),
      parameter("RFACT", &Algorithm::rfact, &Sweep::rfacts, always({2, 1, 0}), usual),
      parameter(
          "NBMIN", &Algorithm::nbmin, &Sweep::nbmins,
          [](const Grid&, bool on_gpu) { return on_gpu ? Codes{} : Codes{8, 16, 4, 32}; }, usual,
          "a GPU's leaf has its own width"),
      parameter(
          "PFACT", &Algorithm::pfact, &Sweep::pfacts,
          [](const Grid& grid, bool on_gpu) { return on_gpu && grid.p == 1 ? Codes{} : Codes{1, 2, 0}; },
          usual, "the GPU factors the leaves when P = 1"),
      parameter("NDIV", &Algorithm::ndiv, &Sweep::ndivs, always({2, 4, 3}), usual)};
}

Sweep sweep_of(const Problem& problem) {
  const Algorithm& algorithm = problem.algorithm;
  return {.orders = {problem.n},
          .block_sizes = {problem.nb},
          .grids = {problem.grid},
          .pfacts = {algorithm.pfact},
          .nbmins = {algorithm.nbmin},
          .ndivs = {algorithm.ndiv},
          .rfacts = {algorithm.rfact},
          .broadcasts = {algorithm.broadcast},
          .lookaheads = {algorithm.lookahead},
          .swap = algorithm.swap,
          .swap_threshold = algorithm.swap_threshold};
}

}  // namespace tandem::tuning
