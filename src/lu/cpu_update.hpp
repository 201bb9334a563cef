// The cores' share of one trailing update, beside a GPU.
#pragma once

#include <atomic>
#include <memory>

#include "lu/balancer.hpp"
#include "lu/panel.hpp"
#include "lu/streamer.hpp"

namespace tandem {

/// The columns are on the host and are updated in place. L and U are copied there.
class CpuUpdate {
 public:
  /// c -= L21 u, once `u_ready`.
  CpuUpdate(const Context& context, Panel& panel, ConstView u, View c, const Event& u_ready);

  /// The end of all of it, whoever did it.
  [[nodiscard]] const Span& span() const { return span_; }

  /// The flops that are left to the cores.
  [[nodiscard]] double backlog() const;

  /// Has the GPU do tiles that no thread has started, until the backlog is `tolerable`, and waits for that.
  /// Returns their flops.
  double hand_over_beyond(const Context& context, double tolerable);

  /// The tiles finished so far, and the time so far less what has gone into unfinished ones.
  [[nodiscard]] Effort effort() const;

 private:
  struct Shared;

  ConstView l_;
  ConstView u_;
  View c_;
  Event u_ready_;
  int threads_;
  double handed_over_flops_ = 0;
  std::shared_ptr<Shared> shared_;
  Span span_;
};

}  // namespace tandem
