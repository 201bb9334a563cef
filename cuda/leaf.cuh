// LU with partial pivoting of a few tall columns, in one kernel.
//
// Threads keep their rows in registers, and a row's current column is always its first register: the
// update shifts the rest down, so the loop over columns need not be unrolled. Rows are relabelled, not
// moved, until the end. Rows that the registers cannot hold are worked on in memory.
#pragma once

#include <limits>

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

/// A block's part: kRows rows a thread, of up to kWidth columns.
template <template <int> class ExchangeOf, int kThreads, int kWidth, int kRows>
class Leaf {
 public:
  static constexpr int kWarps = kThreads / kWarp;
  using Exchange = ExchangeOf<kWarps>;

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
        in_registers_(gridDim.x * kThreads * kRows) {}

  __device__ void run() {
    load();
    exchange_.await_start();
    // The last columns need only half of the registers.
    const int halfway = max(0, task_.width - kWidth / 2);
    factor_columns<kWidth>(0, halfway);
    factor_columns<kWidth / 2>(halfway, task_.width);
    exchange_.finish(task_.width);
    move_rows();
  }

 private:
  template <int kLive>
  __device__ void factor_columns(int begin, int end) {
#pragma unroll 1
    for (int col = begin; col < end; ++col) {
      Candidate* of_warps = shared_.of_warps[col % 2];
      propose<kLive>(of_warps[warp()], col);
      __syncthreads();
      const Candidate& pivot = exchange_.template choose<kLive>(of_warps, col);
      eliminate<kLive>(col, pivot);
      if (goes_to_ == col) goes_to_ = pivot.place;
      if (lane() == pivot.origin) goes_to_ = col;
      if (lane() == col) comes_from_ = pivot.origin;
    }
  }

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

  template <int kLive>
  __device__ void propose(Candidate& mine, int col) {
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
    mine.place = best.place;
    mine.origin = best_r < kRows ? origin_of(best_r) : best.place;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (r != best_r) continue;
#pragma unroll
      for (int k = 0; k < kLive; ++k) mine.values[k] = values_[r][k];
    }
    if (best_r == kRows && best.place != kNoRow) {
#pragma unroll 1
      for (int k = 0; col + k < task_.width; ++k) mine.values[k] = at(best.place, col + k);
    }
  }

  template <int kLive>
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
    for (int k = 1; k < kLive; ++k) {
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
  __device__ void move_rows() const {
    constexpr int kBatch = 5;
    const View& panel = task_.panel;
    const bool active = lane() < task_.width;
    const Index stride = gridDim.x * kWarps;
    for (Index first = blockIdx.x * kWarps + warp(); first < panel.cols; first += kBatch * stride) {
      double arriving[kBatch];
      double leaving[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!active || first + k * stride >= panel.cols) continue;
        arriving[k] = __ldcg(&panel(comes_from_, first + k * stride));
        leaving[k] = __ldcg(&panel(lane(), first + k * stride));
      }
      __syncwarp();
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!active || first + k * stride >= panel.cols) continue;
        panel(lane(), first + k * stride) = arriving[k];
        if (goes_to_ >= task_.width) panel(goes_to_, first + k * stride) = leaving[k];
      }
    }
  }

  const LeafTask& task_;
  Shared& shared_;
  Exchange exchange_;
  unsigned rows_;
  unsigned in_registers_;
  double values_[kRows][kWidth];
  unsigned place_[kRows];  // kNoRow once it has been a pivot row
  PivotKey best_in_memory_;
  // Each lane follows one top row: where it goes, and which row takes its place.
  unsigned goes_to_ = lane();
  unsigned comes_from_ = lane();
};

}  // namespace tandem::cuda
