#include "app/problem_options.hpp"

#include "formats/quantities.hpp"

namespace tandem {

void add_options(const Options& options, Overrides& overrides) {
  const Options group = options.under("Problem (overrides the file; a LIST is values between commas)");
  group.list("-N", "Matrix orders, or quick for a run of some 15 seconds", [&](Text text) {
    if (text == "quick") {
      overrides.quick = true;
    } else {
      overrides.orders.push_back(convert::integer(text, 0, kMaxOrder));
    }
  });
  group.list("--nb", "Block sizes",
             [&](Text text) { overrides.block_sizes.push_back(convert::integer(text, 1, kMaxOrder)); });
  group.list("-P", "Process rows",
             [&](Text text) { overrides.ps.push_back(convert::integer(text, 1, kMaxGridSide)); });
  group.list("-Q", "Process columns, paired with the rows",
             [&](Text text) { overrides.qs.push_back(convert::integer(text, 1, kMaxGridSide)); });
  group.value(
      "--threshold", "NUMBER", "The residual that fails a test (16); 0 turns the check off",
      [&](Text text) { overrides.threshold = convert::require(parse_real(text), "a finite number"); });
  group.value(
      "--update-depth", "auto|K", "Columns eliminated per trailing update; K = NB is classic HPL",
      [&](Text text) { overrides.update_depth = text == "auto" ? 0 : convert::integer(text, 1, kMaxOrder); });
}

}  // namespace tandem
