// LU with partial pivoting of a few tall columns, in one kernel.
//
// Threads keep their rows in registers, and a row's current column is always its first register: the
// update shifts the rest down, so the loop over columns need not be unrolled. Rows are relabelled, not
// moved, until the end. Rows that the registers cannot hold are worked on in memory.
#include <cstdlib>
#include <limits>

#include "cuda/kernels.hpp"
#include "cuda/leaf_exchange.cuh"
#include "cuda/status.hpp"

namespace tandem::cuda {
namespace {

struct LeafTask {
  View panel;  // from the leaf's first row down
  int first_col;
  int width;
  PostOffice post_office;
  unsigned first_tag;
};

// Turns a column into multipliers.
struct Divider {
  double pivot;
  bool by_reciprocal;  // unless that would overflow, or hide an infinity
  double reciprocal;

  __device__ explicit Divider(double value)
      : pivot(value == 0 ? 1 : value),
        by_reciprocal(fabs(pivot) >= std::numeric_limits<double>::min() && isfinite(pivot)),
        reciprocal(1 / pivot) {}
  __device__ double operator()(double value) const {
    return by_reciprocal ? value * reciprocal : value / pivot;
  }
};

template <int kThreads, int kWidth, int kRows>
class Leaf {
 public:
  static constexpr int kWarps = kThreads / kWarp;

  struct Shared {
    Candidate of_warp[kWarps];
    Candidate of_blocks[kWarps];
    unsigned pivot_origins[kWidth];
  };

  __device__ Leaf(const LeafTask& task, Shared& shared)
      : task_(task),
        shared_(shared),
        rows_(static_cast<unsigned>(task.panel.rows)),
        in_registers_(gridDim.x * kThreads * kRows) {}

  __device__ void run() {
    load();
    // Each lane follows one top row: where it goes, and which row takes its place.
    unsigned goes_to = lane();
    unsigned comes_from = lane();
#pragma unroll 1
    for (int col = 0; col < task_.width; ++col) {
      const Candidate& pivot = choose_pivot(col);
      if (goes_to == col) goes_to = pivot.place;
      if (lane() == pivot.origin) goes_to = col;
      if (lane() == col) comes_from = pivot.origin;
      eliminate(col, pivot);
    }
    task_.post_office.barrier(task_.first_tag + task_.width);
    move_rows(goes_to, comes_from);
  }

 private:
  __device__ double& at(unsigned row, int col) const {
    return task_.panel.data[row + (task_.first_col + col) * task_.panel.col_stride];
  }
  __device__ static unsigned origin_of(int r) { return (blockIdx.x * kRows + r) * kThreads + threadIdx.x; }

  template <class Visit>
  __device__ void for_rows_in_memory(int pivots_so_far, Visit visit) const {
    for (unsigned row = in_registers_ + blockIdx.x * kThreads + threadIdx.x; row < rows_;
         row += gridDim.x * kThreads) {
      bool is_pivot = false;
      for (int col = 0; col < pivots_so_far; ++col) is_pivot |= shared_.pivot_origins[col] == row;
      if (!is_pivot) visit(row);
    }
  }

  __device__ void load() {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      place_[r] = origin_of(r) < rows_ ? origin_of(r) : kNoRow;
#pragma unroll
      for (int k = 0; k < kWidth; ++k)
        values_[r][k] = place_[r] != kNoRow && k < task_.width ? at(origin_of(r), k) : 0;
    }
    for_rows_in_memory(0, [&](unsigned row) { consider_in_memory(row, at(row, 0)); });
  }

  __device__ void consider_in_memory(unsigned row, double value) {
    const PivotKey key = PivotKey::of(value, row);
    if (key.beats(best_in_memory_)) best_in_memory_ = key;
  }

  __device__ void propose(int col) {
    PivotKey best = best_in_memory_;
    int best_r = kRows;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const PivotKey key = PivotKey::of(values_[r][0], place_[r]);
      if (key.beats(best)) {
        best = key;
        best_r = r;
      }
    }
    if (lane() != best_lane(best)) return;
    Candidate& mine = shared_.of_warp[warp()];
    mine.place = best.place;
    mine.origin = best_r < kRows ? origin_of(best_r) : best.place;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (r != best_r) continue;
#pragma unroll
      for (int k = 0; k < kWidth; ++k) mine.values[k] = values_[r][k];
    }
    if (best_r == kRows && best.place != kNoRow) {
#pragma unroll 1
      for (int k = 0; col + k < task_.width; ++k) mine.values[k] = at(best.place, col + k);
    }
  }

  __device__ static const Candidate& best_of(const Candidate (&candidates)[kWarps]) {
    const Candidate& mine = candidates[lane() % kWarps];
    return candidates[best_lane(lane() < kWarps ? PivotKey::of(mine.values[0], mine.place) : PivotKey{})];
  }

  __device__ const Candidate& choose_pivot(int col) {
    const unsigned tag = task_.first_tag + col;
    propose(col);
    __syncthreads();
    if (warp() == kWarps - 1) task_.post_office.template post<kWidth>(best_of(shared_.of_warp), tag);
    task_.post_office.template collect<kWidth, kWarps>(shared_.of_blocks[warp()], tag);
    __syncthreads();
    return best_of(shared_.of_blocks);
  }

  __device__ void eliminate(int col, const Candidate& pivot) {
    const Divider divide(pivot.values[0]);
    const unsigned pivot_origin = pivot.origin;
    const unsigned pivot_place = pivot.place;
    double multipliers[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (place_[r] == col) place_[r] = pivot_place;
      if (origin_of(r) == pivot_origin && pivot_origin < in_registers_) place_[r] = kNoRow;
      multipliers[r] = divide(values_[r][0]);
      if (place_[r] != kNoRow) at(origin_of(r), col) = multipliers[r];
    }
#pragma unroll
    for (int k = 1; k < kWidth; ++k) {
      const double u = pivot.values[k];
#pragma unroll
      for (int r = 0; r < kRows; ++r) values_[r][k - 1] = values_[r][k] - multipliers[r] * u;
    }

    if (blockIdx.x == 0 && threadIdx.x < task_.width - col && pivot_origin < in_registers_) {
      at(pivot_origin, col + threadIdx.x) = pivot.values[threadIdx.x];  // this row of U
    }
    if (rows_ > in_registers_) eliminate_in_memory(col, pivot, divide);
  }

  __device__ void eliminate_in_memory(int col, const Candidate& pivot, const Divider& divide) {
    if (threadIdx.x == 0) shared_.pivot_origins[col] = pivot.origin;
    best_in_memory_ = {};
    for_rows_in_memory(col, [&](unsigned row) {
      if (row == pivot.origin) return;
      const double multiplier = at(row, col) = divide(at(row, col));
      constexpr int kBatch = 4;  // loads in flight
#pragma unroll 1
      for (int first = 1; col + first < task_.width; first += kBatch) {
        double batch[kBatch];
#pragma unroll
        for (int k = 0; k < kBatch; ++k) batch[k] = at(row, min(col + first + k, task_.width - 1));
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          if (col + first + k < task_.width)
            at(row, col + first + k) = batch[k] -= multiplier * pivot.values[first + k];
        }
        if (first == 1) consider_in_memory(row, batch[0]);
      }
    });
  }

  // In every column of the panel, a warp to a column.
  __device__ void move_rows(unsigned goes_to, unsigned comes_from) const {
    constexpr int kBatch = 4;
    const View& panel = task_.panel;
    const bool active = lane() < task_.width;
    const Index stride = gridDim.x * kWarps;
    for (Index first = blockIdx.x * kWarps + warp(); first < panel.cols; first += kBatch * stride) {
      double arriving[kBatch];
      double leaving[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!active || first + k * stride >= panel.cols) continue;
        arriving[k] = __ldcg(&panel(comes_from, first + k * stride));
        leaving[k] = __ldcg(&panel(lane(), first + k * stride));
      }
      __syncwarp();
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!active || first + k * stride >= panel.cols) continue;
        panel(lane(), first + k * stride) = arriving[k];
        if (goes_to >= task_.width) panel(goes_to, first + k * stride) = leaving[k];
      }
    }
  }

  const LeafTask& task_;
  Shared& shared_;
  unsigned rows_;
  unsigned in_registers_;
  double values_[kRows][kWidth];
  unsigned place_[kRows];  // kNoRow once it has been a pivot row
  PivotKey best_in_memory_;
};

template <int kThreads, int kWidth, int kRows>
__global__ void __launch_bounds__(kThreads, 1) leaf_kernel(LeafTask task) {
  __shared__ typename Leaf<kThreads, kWidth, kRows>::Shared shared;
  Leaf<kThreads, kWidth, kRows>(task, shared).run();
}

template <int kThreads, int kWidth, int kRows>
void launch(cudaStream_t stream, LeafTask task, int most_blocks) {
  // A warp looks at no more mailboxes than it has lanes.
  const Index blocks = std::min<Index>({ceil_div(task.panel.rows, kThreads * kRows), most_blocks, kThreads});
  void* arguments[] = {&task};
  if (getenv("X_PLAIN")) {
    leaf_kernel<kThreads, kWidth, kRows><<<static_cast<unsigned>(blocks), kThreads, 0, stream>>>(task);
    return;
  }
  // The blocks wait for each other, so all must run at once.
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(leaf_kernel<kThreads, kWidth, kRows>),
                                    static_cast<unsigned>(blocks), kThreads, arguments, 0, stream),
        "launching a leaf");
}

constexpr Index kWideRowsPerBlock = 512;

}  // namespace

Index LeafMailboxes::bytes_for(int blocks) { return 2 * Index{sizeof(Mailbox)} * blocks; }

Index widest_leaf(Index rows, int most_blocks) {
  if (getenv("X_WIDE")) return rows <= atoi(getenv("X_WIDE")) ? 32 : 16;
  return rows <= kWideRowsPerBlock * most_blocks ? kWidestLeaf : kWidestLeaf / 2;
}

void factor_leaf(cudaStream_t stream, LeafMailboxes& mailboxes, View panel, Range leaf) {
  if (leaf.size() > kWidestLeaf || panel.rows > std::numeric_limits<int>::max()) {
    throw std::logic_error("a leaf is too large for its kernel");
  }
  const auto width = static_cast<int>(leaf.size());
  if (mailboxes.last_tag > std::numeric_limits<unsigned>::max() - 2 * kWidestLeaf) {
    check(cudaMemsetAsync(mailboxes.memory, 0, LeafMailboxes::bytes_for(mailboxes.most_blocks), stream),
          "cudaMemsetAsync");
    mailboxes.last_tag = 0;
  }
  const LeafTask task{panel.row_block({leaf.begin, panel.rows}),
                      static_cast<int>(leaf.begin),
                      width,
                      {static_cast<Mailbox*>(mailboxes.memory)},
                      mailboxes.last_tag + 1};
  mailboxes.last_tag += width + 1;

  const int v = getenv("X_LEAF") ? atoi(getenv("X_LEAF")) : 0;
  if (width <= kWidestLeaf / 2) {
    if (v == 1) return launch<512, 16, 2>(stream, task, mailboxes.most_blocks);
    return launch<256, 16, 4>(stream, task, mailboxes.most_blocks);
  }
  if (v == 1) return launch<256, 32, 1>(stream, task, mailboxes.most_blocks);
  if (v == 2) return launch<512, 32, 1>(stream, task, mailboxes.most_blocks);
  if (v == 3) return launch<256, 32, 2>(stream, task, mailboxes.most_blocks);
  if (v == 4) return launch<128, 32, 2>(stream, task, mailboxes.most_blocks);
  if (task.panel.rows <= 2048) return launch<256, 32, 1>(stream, task, mailboxes.most_blocks);
  launch<256, 32, 2>(stream, task, mailboxes.most_blocks);
}

}  // namespace tandem::cuda
