// LU with partial pivoting of a few tall columns, in one kernel.
//
// Threads keep their rows in registers, and a row's current column is always its first register: the
// update shifts the rest down, so the loop over columns need not be unrolled. Rows are relabelled, not
// moved, until the end. A column takes as long as its chain of dependent instructions, so that is kept
// short and almost free of branches.
#pragma once

#include "cuda/early_launch.cuh"
#include "cuda/leaf_grid_exchange.cuh"
#include "engine/view.hpp"

namespace tandem::cuda {

struct LeafTask {
  View panel;  // from the leaf's first row down
  int first_col;
  int width;
  Mailbox* mailboxes;
  unsigned first_tag;
};

/// A block has kThreads * kRows rows of up to kWidth columns in registers. With kOverflows there may be
/// more rows than that, which are worked on in memory.
template <int threads, int width, int rows, bool overflows = false>
struct LeafShape {
  static constexpr int kThreads = threads;
  static constexpr int kWidth = width;
  static constexpr int kRows = rows;
  static constexpr bool kOverflows = overflows;
  static constexpr Index kRowsPerBlock = Index{threads} * rows;
};

template <template <int> class ExchangeOf, class Shape>
class Leaf {
  static constexpr int kThreads = Shape::kThreads;
  static constexpr int kWidth = Shape::kWidth;
  static constexpr int kRows = Shape::kRows;
  static constexpr int kWarps = kThreads / kWarp;
  using Exchange = ExchangeOf<kWarps>;

 public:
  struct Shared {
    Candidate of_warps[2][kWarps];  // used in turn: a warp may propose while another still reads
    typename Exchange::Shared exchange;
    unsigned pivot_origins[kWidth];
  };

  __device__ Leaf(const LeafTask& task, Shared& shared)
      : task_(task),
        shared_(shared),
        exchange_(shared.exchange, task.mailboxes, task.first_tag),
        rows_(static_cast<unsigned>(task.panel.rows)),
        in_registers_(gridDim.x * kThreads * kRows),
        column_(&at(origin_of(0), 0)) {}

  __device__ void run() {
    await_previous_kernel();
    load();
    propose<kWidth>(0);
    exchange_.await_start();
    // The last columns need only half of the registers.
    const int halfway = max(0, task_.width - kWidth / 2);
    factor_columns<kWidth>(0, halfway);
    factor_columns<kWidth / 2>(halfway, task_.width);
    admit_next_kernel();
    exchange_.finish(task_.width);
    move_rows();
  }

 private:
  template <int kLive>
  __device__ void factor_columns(int begin, int end) {
#pragma unroll 1
    for (int col = begin; col < end; ++col) {
      __syncthreads();
      const Candidate& pivot = exchange_.template choose<kLive>(shared_.of_warps[col & 1], col);
      if (goes_to_ == col) goes_to_ = pivot.place;
      if (lane() == pivot.origin) goes_to_ = col;
      if (lane() == col) comes_from_ = pivot.origin;
      if constexpr (Shape::kOverflows) eliminate_in_memory(col, pivot);
      eliminate<kLive>(col, pivot);
      propose<kLive>(col + 1);
    }
  }

  __device__ double& at(unsigned row, int col) const {
    return task_.panel.data[row + (task_.first_col + col) * task_.panel.col_stride];
  }
  __device__ static unsigned origin_of(int r) { return (blockIdx.x * kRows + r) * kThreads + threadIdx.x; }

  __device__ static double divide(double value, double pivot) { return pivot == 0 ? value : value / pivot; }

  __device__ void load() {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      place_[r] = origin_of(r) < rows_ ? origin_of(r) : kNoRow;
      // Past the edges it reads the last row or column again, and what becomes of that is never used.
      const double* element = &at(min(origin_of(r), rows_ - 1), 0);
#pragma unroll
      for (int k = 0; k < kWidth; ++k) {
        values_[r][k] = *element;
        if (k + 1 < task_.width) element += task_.panel.col_stride;
      }
    }
    if constexpr (Shape::kOverflows) {
      for_rows_in_memory(0, [&](unsigned row) { consider_in_memory(row, at(row, 0)); });
    }
  }

  template <int kLive>
  __device__ void propose(int col) {
    PivotKey best = PivotKey::of(values_[0][0], place_[0]);
    double best_value = values_[0][0];
    int best_r = 0;
    const auto consider = [&](PivotKey key, double value, int r) {
      if (!key.beats(best)) return;
      best = key;
      best_value = value;
      best_r = r;
    };
#pragma unroll
    for (int r = 1; r < kRows; ++r) consider(PivotKey::of(values_[r][0], place_[r]), values_[r][0], r);
    if constexpr (Shape::kOverflows) consider(best_in_memory_, best_value_in_memory_, kRows);
    double reciprocal = plain_reciprocal(best_value);
    asm volatile("" : "+d"(reciprocal));  // here, beside the comparison, and not after it

    if (lane() != best_lane(best)) return;
    Candidate& mine = shared_.of_warps[col & 1][warp()];
    mine.place = best.place;
    mine.origin = best_r < kRows ? origin_of(best_r) : best.place;
    mine.reciprocal = reciprocal;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (r != best_r) continue;
#pragma unroll
      for (int k = 0; k < kLive; ++k) mine.values[k] = values_[r][k];
    }
    if (Shape::kOverflows && best_r == kRows) {
#pragma unroll 1
      for (int k = 0; col + k < task_.width; ++k) mine.values[k] = at(best.place, col + k);
    }
  }

  // A row that has been a pivot row only shifts, and so stores its part of U column by column.
  template <int kLive>
  __device__ void eliminate(int col, const Candidate& pivot) {
    double multipliers[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) multipliers[r] = values_[r][0] * pivot.reciprocal;
    if (__builtin_expect(!has_plain_reciprocal(pivot.values[0]), 0)) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) multipliers[r] = divide(values_[r][0], pivot.values[0]);
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (place_[r] == col) place_[r] = pivot.place;
      if (origin_of(r) == pivot.origin) place_[r] = kNoRow;
      const bool is_pivot_row = place_[r] == kNoRow;
      if (origin_of(r) < rows_) column_[r * kThreads] = is_pivot_row ? values_[r][0] : multipliers[r];
      if (is_pivot_row) multipliers[r] = 0;
    }
    column_ += task_.panel.col_stride;
#pragma unroll
    for (int k = 1; k < kLive; ++k) {
      const double u = pivot.values[k];
#pragma unroll
      for (int r = 0; r < kRows; ++r) values_[r][k - 1] = values_[r][k] - multipliers[r] * u;
    }
  }

  template <class Visit>
  __device__ void for_rows_in_memory(int pivots_so_far, Visit visit) const {
    for (unsigned row = in_registers_ + blockIdx.x * kThreads + threadIdx.x; row < rows_;
         row += gridDim.x * kThreads) {
      bool is_pivot = false;
      for (int col = 0; col < pivots_so_far; ++col) is_pivot |= shared_.pivot_origins[col] == row;
      if (!is_pivot) visit(row);
    }
  }

  __device__ void consider_in_memory(unsigned row, double value) {
    const PivotKey key = PivotKey::of(value, row);
    if (!key.beats(best_in_memory_)) return;
    best_in_memory_ = key;
    best_value_in_memory_ = value;
  }

  __device__ void eliminate_in_memory(int col, const Candidate& pivot) {
    if (threadIdx.x == 0) shared_.pivot_origins[col] = pivot.origin;
    best_in_memory_ = {};
    for_rows_in_memory(col, [&](unsigned row) {
      if (row == pivot.origin) return;
      // The same arithmetic as in registers, so that equal rows stay equal.
      double& head = at(row, col);
      const double multiplier = head =
          has_plain_reciprocal(pivot.values[0]) ? head * pivot.reciprocal : divide(head, pivot.values[0]);
      constexpr int kBatch = 4;  // loads in flight
#pragma unroll 1
      for (int first = 1; col + first < task_.width; first += kBatch) {
        double batch[kBatch];
#pragma unroll
        for (int k = 0; k < kBatch; ++k) batch[k] = at(row, min(col + first + k, task_.width - 1));
#pragma unroll
        for (int k = 0; k < kBatch; ++k) {
          if (col + first + k >= task_.width) break;
          batch[k] -= multiplier * pivot.values[first + k];
          at(row, col + first + k) = batch[k];
        }
        if (first == 1) consider_in_memory(row, batch[0]);
      }
    });
  }

  // In every column of the panel, a warp to a column.
  __device__ void move_rows() const {
    constexpr int kBatch = 5;
    const bool active = lane() < task_.width;
    const int cols = static_cast<int>(task_.panel.cols);
    const int stride = gridDim.x * kWarps;
    for (int first = blockIdx.x * kWarps + warp(); first < cols; first += kBatch * stride) {
      double* columns[kBatch];
      double arriving[kBatch];
      double leaving[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        columns[k] = task_.panel.data + (first + k * stride) * task_.panel.col_stride;
        if (!active || first + k * stride >= cols) continue;
        arriving[k] = __ldcg(columns[k] + comes_from_);
        leaving[k] = __ldcg(columns[k] + lane());
      }
      __syncwarp();
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!active || first + k * stride >= cols) continue;
        columns[k][lane()] = arriving[k];
        if (goes_to_ >= task_.width) columns[k][goes_to_] = leaving[k];
      }
    }
  }

  const LeafTask& task_;
  Shared& shared_;
  Exchange exchange_;
  unsigned rows_;
  unsigned in_registers_;
  double* column_;  // my first row's element in the current column
  double values_[kRows][kWidth];
  unsigned place_[kRows];  // kNoRow once it has been a pivot row
  PivotKey best_in_memory_;
  double best_value_in_memory_ = 0;
  // Each lane follows one top row: where it goes, and which row takes its place.
  unsigned goes_to_ = lane();
  unsigned comes_from_ = lane();
};

}  // namespace tandem::cuda
