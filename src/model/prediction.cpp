#include "model/prediction.hpp"

#include <stdexcept>

#include "lu/split.hpp"
#include "model/costs.hpp"
#include "model/traffic.hpp"
#include "model/units.hpp"

namespace tandem::model {
namespace {

/// One trailing update, once its panel is there.
struct Update {
  double engine = 0;     // without any wait
  double cores = 0;      // how much longer the cores' share makes it
  double streaming = 0;  // and how much longer the host link does

  // Its chunks are prepared one after the other, each before its DGEMM.
  double chunks = 0;
  Urgent prepare;
  double exchange = 0;
  double widest_part = 0;  // of the columns, in one chunk

  [[nodiscard]] double seconds() const { return engine + cores + streaming; }
};

struct Factoring {
  Urgent work;
  double messages = 0;
};

// Follows the clock of one rank through Factorization::run. Two chains of work wait for each other: each
// panel for the one before and for a free buffer, and each update for the one before and for its panel.
class Walk {
 public:
  Walk(const Layout& layout, const Balancer& balancer, const Figures& figures)
      : layout_(layout),
        figures_(figures),
        balancer_(balancer),
        costs_(layout, figures),
        traffic_(layout, figures),
        turns_(layout.cols),
        update_ends_(layout.panel_slots()) {}

  Prediction run(std::optional<Index> stop_at_column) {
    Range step = layout_.steps.starting_at(0);
    factor_in_turn(step);
    for (Index number = 0; !step.empty(); ++number) {
      const bool stops = step.end >= stop_at_column.value_or(kMaxOrder);
      const Range next = stops ? Range{} : layout_.steps.starting_at(step.end);
      if (layout_.lookahead > 0 && !next.empty()) {
        update_and_look_ahead(step, next, number);
      } else {
        const Update update = plan_update(step, step.end);
        await_panel(update);
        finish_update(update, 0);
        if (!next.empty()) factor_in_turn(next);
      }
      update_ends_[number % layout_.panel_slots()] = clock();
      step = next;
    }
    const Friction& friction = figures_.friction;
    spent_.panel += real(layout_.steps.end_of_step_before(stop_at_column.value_or(kMaxOrder))) * kMicro *
                    (layout_.exchanges_rows() ? friction.several_rows : friction.one_row);
    if (!stop_at_column) solve_back();
    return spent_;
  }

 private:
  [[nodiscard]] double clock() const { return spent_.seconds(); }

  // A process column moves in step, at the pace of its tallest rank.
  [[nodiscard]] Index rows_below(Range step) const {
    return most_owned(layout_.rows, {step.end, layout_.problem.n});
  }

  [[nodiscard]] Factoring factoring_of(Range step) const {
    const Index width = step.size();
    const Index rows = rows_below(step);
    const Index height = layout_.problem.n - step.begin;
    const double gather = traffic_.gather(step, rows);
    if (height <= layout_.gathered_rows && height / layout_.rows.nb <= width)
      return {costs_.gathered_panel(width, height), gather + traffic_.round_trip(width, height)};
    return {costs_.panel(width, rows), gather + traffic_.pivoting(width)};
  }

  // With nothing beside it.
  void factor_in_turn(Range step) {
    turns_.take(step);
    const Factoring panel = factoring_of(step);
    broadcast(step, clock() + panel.work.alone + panel.messages, panel.messages);
  }

  void broadcast(Range step, double factored, double messages_so_far) {
    const Arrivals arrivals = traffic_.broadcast(step.size(), rows_below(step));
    panel_at_next_ = factored + arrivals.next;
    panel_everywhere_ = std::max(factored + arrivals.last, panel_everywhere_ + arrivals.link);
    panel_messages_ = messages_so_far + panel_everywhere_ - factored;
    panel_on_link_ = arrivals.link;
  }

  void update_and_look_ahead(Range step, Range next, Index number) {
    const Index width = step.size();
    const Index cols = most_owned(layout_.cols, next);
    const double multiply = costs_.update(rows_below(step), cols, width, cols);
    const Urgent look_ahead = costs_.prepare(width, cols) + Urgent::exclusive(multiply);
    const auto [panel, panel_messages] = factoring_of(next);
    const double messages = traffic_.exchange(step, cols) + panel_messages;
    const Urgent chain = look_ahead + panel + Urgent::delay(messages);

    // The columns of a merged panel are not all on the first process column that the broadcast reaches.
    const double arrived = blocks_in(next, layout_.cols.nb) == 1 ? panel_at_next_ : panel_everywhere_;
    const double start = std::max(arrived, update_ends_[(number + 1) % layout_.panel_slots()]);
    const Update update = plan_update(step, next.end);
    const double beside = chain.part_beside(std::max(0.0, clock() - start) + update.seconds());

    await_panel(update);
    const double my_part = real(layout_.cols.local_of_global(next).size()) / real(cols);
    const bool is_mine = turns_.take(next) == layout_.cols.me;
    finish_update(update, beside * my_part * look_ahead.taken);
    if (is_mine) spent_.panel += beside * panel.taken;
    broadcast(next, start + beside * chain.beside + (1 - beside) * chain.alone, messages);
  }

  // To the columns from global column `first`.
  Update plan_update(Range step, Index first) {
    const Range cols{layout_.cols.local_of_global(first), layout_.local_cols};
    if (cols.empty()) return {};
    const Index width = step.size();
    const Index rows = rows_below(step);
    const std::vector<Range> chunks = layout_.chunks_of(cols);
    const Index chunk = ceil_div(cols.size(), std::ssize(chunks));
    const Index border = cpu_border(layout_, balancer_, cols, rows, width);

    Update update{.chunks = real(std::ssize(chunks)),
                  .prepare = costs_.prepare(width, chunk),
                  .exchange = traffic_.exchange(step, chunk),
                  .widest_part = real(std::ranges::max(chunks, {}, &Range::size).size()) / real(cols.size())};
    update.engine =
        costs_.update(rows, border - cols.begin, width, chunk) + update.chunks * update.prepare.taken;
    if (layout_.on_gpu) add_host_columns(update, step, {cols.begin, border});
    return update;
  }

  void add_host_columns(Update& update, Range step, Range engine_cols) {
    const Index width = step.size();
    const Index rows = rows_below(step);
    const Index cpu_cols = layout_.local_cols - engine_cols.end;
    const Range finishing = layout_.cols.local_of_global(step);
    const Index streamed = std::max<Index>(0, engine_cols.end - finishing.begin - layout_.device_cols);

    // Each way: the streamed columns, the swapped rows of all host columns, and the columns that move in.
    const double swapped = 2 * real(width) * real(streamed + cpu_cols) / real(layout_.rows.processes);
    const double moving_in = real(layout_.local_rows) * real(std::min(streamed, finishing.size()));
    const double link =
        gigabytes(real(rows) * real(streamed) + swapped + moving_in) / figures_.host_link.duplex_gb_per_s;
    update.streaming = std::max(0.0, link - update.engine);

    const Effort gpu{update_flops(rows, engine_cols.size(), width), update.seconds()};
    Effort cpu{.flops = update_flops(rows, cpu_cols, width)};
    cpu.seconds = cpu.flops / (figures_.cores_gflops * kGiga);
    const double other = other_columns(layout_, {engine_cols.begin, layout_.local_cols}, rows, width);
    balancer_.observe({gpu.flops + other * update_flops(rows, 1, width), gpu.seconds}, cpu);
    if (cpu.flops == 0) return;

    const double fed = gigabytes(real(rows + cpu_cols) * real(width)) / figures_.host_link.gb_per_s;
    const double late = std::max(0.0, fed + cpu.seconds - gpu.seconds);
    // Unless the share is fixed the GPU joins in, and both end together.
    update.cores = balancer_.is_fixed() ? late : late * cpu.gflops() / (cpu.gflops() + gpu.gflops());
  }

  // The first DGEMM needs the panel, and its chunk's U. A wait counts as communication as far as there was
  // any.
  void await_panel(const Update& update) {
    const double unhidden = std::max(0.0, update.prepare.alone - update.prepare.taken);
    const double wait = std::max(0.0, panel_everywhere_ + update.exchange + unhidden - clock());
    const double for_messages = std::min(wait, panel_messages_ + update.exchange);
    spent_.communication += for_messages;
    spent_.panel += wait - for_messages;
  }

  void finish_update(const Update& update, double look_ahead) {
    spent_.update += update.engine + update.cores + look_ahead;
    spent_.streaming += update.streaming;
    if (update.exchange == 0) return;
    // A chunk's exchange comes between its own DGEMMs, and can hide only behind those of the others.
    const double widest_exchange = update.widest_part * update.chunks * update.exchange;
    spent_.communication += std::max(0.0, widest_exchange - (1 - update.widest_part) * update.engine);
    // The exchanges share the link with the panel. The last chunk's DGEMM follows the last of them.
    exchanged_ = std::max(exchanged_ + panel_on_link_, panel_everywhere_) +
                 update.chunks * (update.exchange + update.prepare.alone);
    const double last_multiply = update.engine / update.chunks - update.prepare.taken;
    spent_.communication += std::max(0.0, exchanged_ + last_multiply - clock());
  }

  void solve_back() {
    const Problem& problem = layout_.problem;
    const Index block = std::min(problem.nb, layout_.tuning.back_solve_block);
    spent_.back_solve =
        costs_.back_solve(block) + real(ceil_div(problem.n, block)) * traffic_.back_solve(block);
  }

  const Layout& layout_;
  const Figures& figures_;
  Balancer balancer_;
  Costs costs_;
  Traffic traffic_;
  PanelTurns turns_;

  Prediction spent_;
  std::vector<double> update_ends_;  // by panel buffer, which is free from then on
  double exchanged_ = 0;             // when the latest update had all its rows

  // Of the latest panel.
  double panel_at_next_ = 0;
  double panel_everywhere_ = 0;
  double panel_messages_ = 0;
  double panel_on_link_ = 0;
};

// The last columns stay in the trailing matrix longest, so their owner has the most work.
Position busiest_rank(const Problem& problem) {
  const Index late = std::max<Index>(0, problem.n - 1 - problem.nb / 2);
  return {.row = 0, .col = Axis{problem.nb, problem.grid.q}.owner_of_global(late)};
}

}  // namespace

Layout layout_of(const Problem& problem, Position position, const Sharing& sharing, const Figures& figures,
                 double cpu_share) {
  // The solver lets only strong GPUs gather panels, and shorter ones if they pass through the host.
  constexpr double kLeastGflopsToGather = 10'000;
  Tuning tuning = Tuning::of(figures.on_gpu);
  if (figures.sustained_gflops() < kLeastGflopsToGather) tuning.gathered_rows = 0;
  if (!figures.network.direct) tuning.gathered_rows /= 2;
  tuning.always_exchanges = figures.always_exchanges;

  LayoutPlanner planner{problem, position, tuning, figures.on_gpu, sharing};
  planner.agree();
  return planner.plan(cpu_share);
}

Prediction predict(const Problem& problem, const Sharing& sharing, const Figures& figures,
                   std::optional<Index> stop_at_column) {
  if ((problem.grid.p > 1 || problem.grid.q > 1) && figures.network.gb_per_s <= 0)
    throw std::invalid_argument(
        "a grid of several ranks needs the network's bandwidth, which the figures lack");
  if (problem.n == 0) return {};

  const Rates rates{.gpu = figures.sustained_gflops(), .cpu = figures.cores_gflops};
  const Balancer balancer(rates, figures.on_gpu ? sharing.cpu_share : 0.0, Tuning::of(figures.on_gpu));
  const Layout layout = layout_of(problem, busiest_rank(problem), sharing, figures, balancer.share());
  return Walk(layout, balancer, figures).run(stop_at_column);
}

}  // namespace tandem::model
