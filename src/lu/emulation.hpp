// FP64 emulation within one rank's solve: which queues emulate, and the residues of L that they share.
#pragma once

#include <vector>

#include "emulation/multiplier.hpp"
#include "lu/buffers.hpp"
#include "lu/machinery.hpp"

namespace tandem {

struct Panel;

/// Everything is native unless the problem has moduli.
class Emulation {
 public:
  Emulation(const Layout& layout, const Buffers& buffers, Queues& queues, double break_even);

  [[nodiscard]] Multiplier on(Queue& queue);

  /// The panel's L21, for products on `reader`. There is room for the residues of one: the panel whose
  /// trailing update is next. They are made at its first call, once the update before it has ended.
  Factor l21_of(Panel& panel, Queue& reader);
  /// Records the end of such a product.
  void l21_in_use_until(const Panel& panel, const Event& end);
  /// The panel's last product has been added.
  void pass_on_from(const Panel& panel);

  [[nodiscard]] double emulated_flops() const { return scheme_ ? scheme_->emulated_flops : 0; }

 private:
  const Layout& layout_;
  const Buffers& buffers_;
  std::vector<Queue*> queues_;  // in the order of their scratch space
  std::optional<EmulationScheme> scheme_;

  Index next_column_ = 0;  // of the panel whose turn it is
  std::optional<Encoded> l21_;
  Event l21_encoded_;
  std::vector<Event> l21_readers_;
};

}  // namespace tandem
