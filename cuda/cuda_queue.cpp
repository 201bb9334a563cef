#include "cuda/cuda_queue.hpp"

#include "cuda/rehearsal.hpp"
#include "engine/blas_shapes.hpp"

namespace tandem::cuda {
namespace {

// A launch blocks when about a thousand are pending on a stream, and MPI would stand still meanwhile.
constexpr Index kLaunchesPerMilestone = 128;
constexpr Index kMostMilestones = 4;

// The copy engines are slow on lines shorter than this, and cannot transpose.
constexpr Index kShortestCopiedLine = 16;

bool is_consecutive(ConstView a) { return a.is_column_major() && (a.cols == 1 || a.col_stride == a.rows); }

// Uses a copy engine, which leaves the multiprocessors alone, if that can do it well.
bool start_engine_copy(cudaStream_t stream, ConstView from, View to) {
  constexpr Index kElementBytes = sizeof(double);
  if (is_consecutive(from) && is_consecutive(to)) {
    check(cudaMemcpyAsync(to.data, from.data, to.size() * kElementBytes, cudaMemcpyDefault, stream),
          "cudaMemcpyAsync");
    return true;
  }
  if (!from.is_column_major() || !to.is_column_major() || to.rows < kShortestCopiedLine) return false;
  check(cudaMemcpy2DAsync(to.data, to.leading_dimension() * kElementBytes, from.data,
                          from.leading_dimension() * kElementBytes, to.rows * kElementBytes, to.cols,
                          cudaMemcpyDefault, stream),
        "cudaMemcpy2DAsync");
  return true;
}

}  // namespace

CudaQueue::CudaQueue(Scheduler& scheduler, StreamHandle stream, GpuClock& clock,
                     const LeafLimits& leaf_limits, bool multiplies_residues)
    : Queue(scheduler),
      stream_(std::move(stream)),
      blas_(stream_.get()),
      clock_(clock),
      leaf_limits_(leaf_limits),
      multiplies_residues_(multiplies_residues) {
  const Index bytes = LeafMailboxes::bytes_for(leaf_limits.blocks);
  check(cudaMalloc(&mailboxes_.memory, bytes), "cudaMalloc");
  mailbox_memory_.reset(mailboxes_.memory);
  check(cudaMemsetAsync(mailboxes_.memory, 0, bytes, stream_.get()), "cudaMemsetAsync");
}

void CudaQueue::wait(const Event& event) {
  const auto* signal = dynamic_cast<const CudaSignal*>(event.signal());
  if (signal == nullptr) return Queue::wait(event);
  add([this, event, signal] { return signal->hold_back(stream()) ? Poll::Done : Poll::Blocked; });
}

Event CudaQueue::record(bool timed) {
  auto signal = std::make_shared<CudaSignal>(clock_);
  call([this, signal, timed] { signal->record(stream(), timed); });
  return Event(signal);
}

bool CudaQueue::has_room() {
  if (std::ssize(milestones_) == kMostMilestones) {
    if (!has_happened(milestones_.front().get())) return false;
    milestones_.pop_front();
  }
  if (++launches_ % kLaunchesPerMilestone == 0) milestones_.push_back(record_event(stream(), false));
  return true;
}

template <class Start>
void CudaQueue::launch(ConstView shape, Start start) {
  if (shape.empty()) return;
  add([this, start] {
    if (!has_room()) return Poll::Blocked;
    start();
    return Poll::Done;
  });
}

void CudaQueue::fill(View a, double value) {
  launch(a, [=, this] { cuda::fill(stream(), a, value); });
}

void CudaQueue::copy(ConstView from, View to) {
  launch(to, [=, this] {
    const bool crosses_link = from.space != to.space || to.space == Space::Host;
    if (crosses_link && (start_engine_copy(stream(), from, to) ||
                         start_engine_copy(stream(), from.transposed(), to.transposed()))) {
      return;
    }
    cuda::copy(stream(), from, to);
  });
}

void CudaQueue::generate(View a, const SystemBlock& block) {
  launch(a, [=, this] { cuda::generate(stream(), a, block); });
}

void CudaQueue::number_rows(View numbers, const Axis& axis, Index first) {
  launch(numbers, [=, this] { cuda::number_rows(stream(), numbers, axis, first); });
}

void CudaQueue::add_absolute_row_sums(ConstView a, View sums) {
  launch(a, [=, this] { cuda::add_absolute_row_sums(stream(), a, sums); });
}

void CudaQueue::multiply_subtract(ConstView a, ConstView b, View c) {
  if (a.cols == 0) return;
  launch(c, [=, this] {
    if (!try_thin_product(stream(), leaf_limits_, a, b, c)) blas_.multiply_subtract(a, b, c);
  });
}

void CudaQueue::solve_unit_lower(ConstView l, View b) {
  const auto solve = [this](ConstView block, View rows) {
    launch(rows, [=, this] { cuda::solve_unit_lower(stream(), leaf_limits_, block, rows); });
  };
  substitute_in_blocks(l, b, widest_substitution(b), solve, [this](ConstView left, ConstView right, View c) {
    multiply_subtract(left, right, c);
  });
}

void CudaQueue::solve_upper(ConstView u, View x) {
  launch(x, [=, this] { blas_.solve_upper(u, x); });
}

// The kernel is right-looking: the rows are in registers, so no order saves any traffic.
void CudaQueue::factor_leaf(View panel, Range leaf, Order /*order*/) {
  launch(panel.col_block(leaf),
         [=, this] { cuda::factor_leaf(stream(), leaf_limits_, mailboxes_, panel, leaf); });
}

void CudaQueue::swap_rows(View a, ConstView partners) {
  launch(a, [=, this] { cuda::swap_rows(stream(), a, partners); });
}

void CudaQueue::gather_rows(ConstView from, ConstView rows, View to) {
  launch(to, [=, this] { cuda::gather_rows(stream(), from, rows, to); });
}

void CudaQueue::scatter_rows(ConstView from, ConstView rows, View to) {
  launch(from, [=, this] { cuda::scatter_rows(stream(), from, rows, to); });
}

void CudaQueue::pull_pivot_rows(View a, ConstView origins, Index first, View u) {
  launch(u, [=, this] { cuda::pull_pivot_rows(stream(), a, origins, first, u); });
}

void CudaQueue::load_kernels(Index rows, Index depth) {
  call([=, this] {
    rehearse_products(stream(), blas_, rows, depth, static_cast<double*>(mailboxes_.memory));
  });
}

void CudaQueue::encode(const Moduli& moduli, const Encoded& rows) {
  launch(rows.values, [=, this] { cuda::encode(stream(), moduli, rows, !multiplies_residues_); });
}

void CudaQueue::multiply_subtract_encoded(const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                                          void* scratch) {
  if (multiplies_residues_) {
    return launch(c, [=, this] {
      const ReducedProducts products(scratch, c.rows, c.cols);
      multiply_residues(stream(), moduli, a, b, products);
      subtract_rebuilt(stream(), moduli, a, b, c, products);
    });
  }
  const Index part = round_up(ceil_div(c.rows, sizeof(std::int32_t)), Encoded::kRowUnit);
  for (const Range rows : Range{0, c.rows}.pieces(part)) {
    launch(c, [=, this] {
      const WholeProducts products(scratch, rows.size(), b.padded_rows());
      blas_.multiply_residues(moduli.count, a.row_block(rows), b, products);
      subtract_rebuilt(stream(), moduli, a.row_block(rows), b, c.row_block(rows), products);
    });
  }
}

}  // namespace tandem::cuda
