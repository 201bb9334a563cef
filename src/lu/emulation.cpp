#include "lu/emulation.hpp"

#include "lu/panel.hpp"

namespace tandem {

Emulation::Emulation(const Layout& layout, const Buffers& buffers, Queues& queues, double break_even)
    : layout_(layout), buffers_(buffers), queues_{queues.update[0].get(),     queues.update[1].get(),
                                                  queues.panel.get(),         queues.prepare.get(),
                                                  queues.stream_update.get(), queues.prepare_on_host.get()} {
  queues_.resize(layout.emulating_queues());
  if (queues_.empty()) return;
  scheme_ = EmulationScheme{Moduli(layout.problem.algorithm.moduli), layout.emulated_tiles(), break_even};
}

Multiplier Emulation::on(Queue& queue) {
  const auto found = std::ranges::find(queues_, &queue);
  if (!scheme_ || found == queues_.end()) return Multiplier(queue);
  return {queue, *scheme_, buffers_.emulation_scratch.column(found - queues_.begin())};
}

Factor Emulation::l21_of(Panel& panel, Queue& reader) {
  const ConstView l21 = panel.l21();
  if (!scheme_ || panel.step.begin != next_column_) return {l21};
  const Index cols = layout_.local_cols - layout_.cols.local_of_global(panel.step.end);
  if (!scheme_->pays(l21.rows, cols, l21.cols, true)) return {l21};
  if (!l21_) {
    Queue& queue = *queues_.front();
    queue.wait(panel.ready);
    for (const Event& end : std::exchange(l21_readers_, {})) queue.wait(end);
    l21_ = on(queue).encode(l21, buffers_.encoded_l21);
    l21_encoded_ = queue.record();
    panel.readers.push_back(l21_encoded_);
  }
  reader.wait(l21_encoded_);
  return {l21, l21_};
}

void Emulation::l21_in_use_until(const Panel& panel, const Event& end) {
  if (l21_ && panel.step.begin == next_column_) l21_readers_.push_back(end);
}

void Emulation::pass_on_from(const Panel& panel) {
  next_column_ = panel.step.end;
  l21_.reset();
}

}  // namespace tandem
