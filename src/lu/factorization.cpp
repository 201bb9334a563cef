#include "lu/factorization.hpp"

#include <cmath>

namespace tandem {
namespace {

class Factorization {
 public:
  Factorization(const Context& context, const Balancer& balancer, const Request& request)
      : context_(context),
        layout_(context.layout),
        request_(request),
        checksums_(request.locates_faults ? std::make_unique<Checksums>(context) : nullptr),
        updater_(context, balancer, checksums_.get()),
        buffer_free_(layout_.panel_slots()) {}

  // The loop only adds work to the queues. It waits where it retires an update, which keeps it one step
  // ahead of the engine, and for the pivots if P > 1.
  UpdateTally run() {
    Index number = 0;
    PanelTurns turns(layout_.cols);
    const Index end = layout_.steps.end_of_step_before(request_.stop_at_column.value_or(kMaxOrder));
    for (Range step = layout_.steps.starting_at(0); step.begin < end;
         step = layout_.steps.starting_at(step.end)) {
      // This step's columns get the updates that the rest of the matrix has not had yet.
      const Range my_columns = layout_.cols.local_of_global(step);
      for (Panel& earlier : ahead_) updater_.look_ahead(earlier, my_columns);

      // P [A11; A21] = [L11; L21] U11
      Panel& panel = ahead_.emplace_back(context_, step, number++, turns.take(step));
      if (checksums_) checksums_->compare_panel(panel);
      factor_and_broadcast(context_, panel, take_buffer(panel));
      if (checksums_) checksums_->add_up(panel);
      if (request_.on_multipliers) show_multipliers(panel);

      if (std::ssize(ahead_) > layout_.lookahead) update_with_oldest_panel(my_columns.end);
    }
    while (!ahead_.empty()) update_with_oldest_panel(layout_.cols.local_of_global(end));
    retire_previous();
    // No back-solve follows a slice to wait for what is still under way.
    if (request_.stop_at_column) context_.scheduler.drain();
    return updater_.finish();
  }

 private:
  // U12 = inverse(L11) P A12; A22 -= L21 U12
  void update_with_oldest_panel(Index first_column) {
    Panel panel = std::move(ahead_.front());
    ahead_.pop_front();
    store_top_block(context_, panel);
    updater_.trailing(panel, first_column);
    retire_previous();
    previous_ = std::move(panel);
  }

  void retire_previous() {
    if (!previous_) return;
    updater_.retire(*previous_);
    buffer_free_[previous_->slot].front()->raise();
    buffer_free_[previous_->slot].pop_front();
    context_.matrix.forget_ended_work();
    context_.timeline.collect();
    if (request_.on_progress) {
      const double left =
          1 - static_cast<double>(previous_->step.end) / static_cast<double>(layout_.problem.n);
      request_.on_progress(1 - std::pow(left, 3), now() - start_);
    }
    previous_.reset();
  }

  // Queues the panel for its buffer. Returns when the panel before it there is retired.
  Event take_buffer(const Panel& panel) {
    auto& users = buffer_free_[panel.slot];
    Event free = users.empty() ? Event() : Event(users.back());
    users.push_back(std::make_shared<Flag>());
    return free;
  }

  void show_multipliers(const Panel& panel) const {
    if (layout_.cols.me != panel.owner) return;
    Queue& queue = *context_.queues.panel;
    std::vector<double> column(panel.values.rows);
    for (Index col = 0; col < panel.width(); ++col) {
      const View multipliers = panel.values.block({col + 1, panel.values.rows}, {col, col + 1});
      queue.copy(multipliers, View::vector(column.data(), multipliers.rows));
      queue.finish();
      request_.on_multipliers(panel.step.begin + col, std::span(column).first(multipliers.rows));
    }
  }

  const Context& context_;
  const Layout& layout_;
  const Request& request_;
  std::unique_ptr<Checksums> checksums_;
  Updater updater_;
  std::deque<Panel> ahead_;        // factored, and so far applied only to the panels after them
  std::optional<Panel> previous_;  // its trailing update is under way
  std::vector<std::deque<std::shared_ptr<Flag>>> buffer_free_;
  double start_ = now();
};

}  // namespace

UpdateTally factor(const Context& context, const Balancer& balancer, const Request& request) {
  return Factorization(context, balancer, request).run();
}

}  // namespace tandem
