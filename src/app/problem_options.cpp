#include "app/problem_options.hpp"

#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "grid/narrow.hpp"

namespace tandem {
namespace {

void store_memory_part(Text text, Goal& goal) {
  goal.in_host_memory = text.starts_with("host:");
  const std::size_t first = goal.in_host_memory ? text.find(':') + 1 : 0;
  const double percent =
      text.ends_with('%') ? parse_real(text.substr(first, text.size() - first - 1)).value_or(0) : 0;
  if (percent <= 0 || percent > 100)
    throw Unexpected("a percentage above 0 and up to 100, as in 80% or host:80%");
  goal.memory = percent / 100;
}

}  // namespace

void add_options(const Options& options, Overrides& overrides) {
  const Options group = options.under("Problem (overrides the file; a LIST is values between commas)");
  group.list("-N", "Matrix orders; or auto for ten minutes, quick for 15 seconds, 80% of the memory",
             [&](Text text) {
               const bool is_choice = text == "quick" || text == "auto" || text.ends_with('%');
               if (overrides.chooses_order() || (is_choice && !overrides.orders.empty()))
                 throw InputError("-N takes either a list or one of auto, quick and a percentage");
               overrides.orders.push_back(is_choice ? 0 : convert::integer(text, 0, kMaxOrder));
               overrides.quick = text == "quick";
               if (is_choice && !overrides.quick) overrides.goal.emplace();
               if (text.ends_with('%')) store_memory_part(text, overrides.goal.value());
             });
  group.list("--nb", "Block sizes, or auto for the planner's", [&](Text text) {
    if (text == "auto") {
      overrides.plans_block_size = true;
    } else {
      overrides.block_sizes.push_back(convert::integer(text, 1, kMaxOrder));
    }
  });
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

void reconcile(const Overrides& overrides, bool dry_run) {
  if (overrides.plans_block_size && !overrides.block_sizes.empty())
    throw InputError("--nb takes either auto or a list");
  if (dry_run && (overrides.quick || overrides.needs_model())) {
    throw InputError(
        "quick, auto and a percentage measure the machine, which --dry-run does not; give numbers, or use "
        "'xhpl plan'");
  }
}

void add_options(const Options& options, tuning::Wishes& wishes) {
  const Options group = options.under("Problem (by default the largest that ends within ten minutes)");
  group.value("--time", "TIME", "The longest that its run may take, as in 90s, 10m or 2h", [&](Text text) {
    wishes.goal.seconds = convert::duration(text);
    if (wishes.goal.seconds == 0) throw Unexpected("a time above 0");
  });
  group.value("--memory", "PERCENT",
              "The most that it takes of the GPUs' memory (90%), or host:80% of the hosts'",
              [&](Text text) { store_memory_part(text, wishes.goal); });
  group.value("-N", "ORDER", "In place of those two",
              [&](Text text) { wishes.n = convert::integer(text, 1, kMaxOrder); });
  group.value("--nb", "SIZE", "Keep to this block size",
              [&](Text text) { wishes.nb = convert::integer(text, 1, kMaxOrder); });
  group.value("-P", "COUNT", "Keep to this many process rows",
              [&](Text text) { wishes.p = narrow(convert::integer(text, 1, kMaxGridSide)); });
  group.value("-Q", "COUNT", "Keep to this many process columns",
              [&](Text text) { wishes.q = narrow(convert::integer(text, 1, kMaxGridSide)); });
  options.excludes("-N", "--time");
  options.excludes("-N", "--memory");
}

}  // namespace tandem
