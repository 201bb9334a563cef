// A Queue on a CUDA stream.
#pragma once

#include <deque>

#include "cuda/blas.hpp"
#include "cuda/cuda_signal.hpp"
#include "cuda/kernels.hpp"
#include "emulation/integer_operations.hpp"
#include "engine/engine.hpp"

namespace tandem::cuda {

class CudaQueue final : public Queue, public IntegerOperations {
 public:
  /// Unless it `multiplies_residues` with its own kernel, it leaves that to cuBLAS.
  CudaQueue(Scheduler& scheduler, StreamHandle stream, GpuClock& clock, const LeafLimits& leaf_limits,
            bool multiplies_residues);

  void wait(const Event& event) override;
  Event record() override { return record(false); }
  Event stamp() override { return record(true); }

  void fill(View a, double value) override;
  void copy(ConstView from, View to) override;
  void generate(View a, const SystemBlock& block) override;
  void number_rows(View numbers, const Axis& axis, Index first) override;
  void add_absolute_row_sums(ConstView a, View sums) override;
  void multiply_subtract(ConstView a, ConstView b, View c) override;
  void solve_unit_lower(ConstView l, View b) override;
  void solve_upper(ConstView u, View x) override;
  void factor_leaf(View panel, Range leaf, Order order) override;
  void swap_rows(View a, ConstView partners) override;
  void gather_rows(ConstView from, ConstView rows, View to) override;
  void scatter_rows(ConstView from, ConstView rows, View to) override;
  void pull_pivot_rows(View a, ConstView origins, Index first, View u) override;

  void load_kernels(Index rows, Index depth) override;

  [[nodiscard]] IntegerOperations* integer_operations() override { return this; }
  void encode(const Moduli& moduli, const Encoded& rows) override;
  void multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                 void* scratch) override;

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  Event record(bool timed);
  /// Calls `start`, which puts work on the stream, unless `shape` is empty.
  template <class Start>
  void launch(ConstView shape, Start start);
  bool has_room();

  StreamHandle stream_;
  Blas blas_;
  GpuClock& clock_;
  LeafLimits leaf_limits_;
  bool multiplies_residues_;
  DeviceMemory mailbox_memory_;
  LeafMailboxes mailboxes_;

  Index launches_ = 0;
  std::deque<EventHandle> milestones_;
};

}  // namespace tandem::cuda
