// Kernels that only move elements.
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"
#include "cuda/warp.cuh"

namespace tandem::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 4;  // loads in flight
constexpr Index kMostBlocks = 1 << 20;
// Enough to fill the link to the host. More would only keep DGEMM off their multiprocessors.
constexpr Index kMostBlocksOnLink = 16;

unsigned blocks_for(Index pieces, ConstView a, ConstView b) {
  const bool on_link = a.space == Space::Host || b.space == Space::Host;
  return static_cast<unsigned>(std::min(pieces, on_link ? kMostBlocksOnLink : kMostBlocks));
}

template <class Load, class Store>
__global__ void __launch_bounds__(kThreads) move_kernel(Index rows, Index cols, Load load, Store store) {
  const Index pieces_per_row = ceil_div(cols, kThreads * kPerThread);
  for (Index piece = blockIdx.x; piece < rows * pieces_per_row; piece += gridDim.x) {
    const Index i = piece / pieces_per_row;
    const Index first = piece % pieces_per_row * kThreads * kPerThread + threadIdx.x;
    decltype(load(0, 0)) values[kPerThread];
#pragma unroll
    for (int k = 0; k < kPerThread; ++k) {
      if (first + k * kThreads < cols) values[k] = load(i, first + k * kThreads);
    }
#pragma unroll
    for (int k = 0; k < kPerThread; ++k) {
      if (first + k * kThreads < cols) store(i, first + k * kThreads, values[k]);
    }
  }
}

// store(i, j, load(i, j)) over `shape`, with neighbouring threads on neighbouring j.
template <class Load, class Store>
void move(cudaStream_t stream, ConstView shape, ConstView other, Load load, Store store) {
  const unsigned blocks = blocks_for(shape.rows * ceil_div(shape.cols, kThreads * kPerThread), shape, other);
  move_kernel<<<blocks, kThreads, 0, stream>>>(shape.rows, shape.cols, load, store);
  check(cudaGetLastError(), "launching a copy");
}

struct Get {
  ConstView from;
  __device__ double operator()(Index i, Index j) const { return from(i, j); }
};

struct Put {
  View to;
  __device__ void operator()(Index i, Index j, double value) const { to(i, j) = value; }
};

// From row-major to column-major, through shared memory so that both sides are read and written in lines.
__global__ void __launch_bounds__(kThreads) transpose_kernel(ConstView from, View to) {
  __shared__ double tile[kWarp][kWarp + 1];
  const Index tiles_across = ceil_div(to.cols, kWarp);
  for (Index which = blockIdx.x; which < ceil_div(to.rows, kWarp) * tiles_across; which += gridDim.x) {
    const Index top = which / tiles_across * kWarp;
    const Index left = which % tiles_across * kWarp;
#pragma unroll
    for (int k = 0; k < kWarp; k += kThreads / kWarp) {
      const int i = k + warp();
      if (top + i < to.rows && left + lane() < to.cols) tile[i][lane()] = from(top + i, left + lane());
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kWarp; k += kThreads / kWarp) {
      const int j = k + warp();
      if (top + lane() < to.rows && left + j < to.cols) to(top + lane(), left + j) = tile[lane()][j];
    }
    __syncthreads();
  }
}

// A warp for each column. Each lane follows one row of a batch of swaps, and the row that it displaces.
__global__ void __launch_bounds__(kThreads) swap_rows_kernel(View a, ConstView partners) {
  const Index col = Index{blockIdx.x} * (kThreads / kWarp) + warp();
  if (col >= a.cols) return;
  for (Index first = 0; first < partners.rows; first += kWarp) {
    const int count = static_cast<int>(std::min<Index>(kWarp + 0, partners.rows - first));
    const Index top = first + std::min(lane(), count - 1);
    const auto partner = static_cast<Index>(partners(top));
    Index top_source = top;
    Index partner_source = partner;
    for (int swap = count - 1; swap >= 0; --swap) {
      const Index upper = first + swap;
      const Index lower = __shfl_sync(kAllLanes, partner, swap);
      const auto before = [&](Index row) { return row == upper ? lower : row == lower ? upper : row; };
      top_source = before(top_source);
      partner_source = before(partner_source);
    }
    const double for_top = a(top_source, col);
    const double for_partner = a(partner_source, col);
    __syncwarp();
    a(top, col) = for_top;
    a(partner, col) = for_partner;
    __syncwarp();
  }
}

// The direction in which neighbouring threads should go.
bool runs_down(ConstView a) { return a.cols == 1 || (a.rows > 1 && a.row_stride < a.col_stride); }

}  // namespace

void fill(cudaStream_t stream, View a, double value) {
  if (runs_down(a)) a = a.transposed();
  move(stream, a, a, [=] __device__(Index, Index) { return value; }, Put{a});
}

void copy(cudaStream_t stream, ConstView from, View to) {
  if (runs_down(from)) {
    from = from.transposed();
    to = to.transposed();
  }
  if (!runs_down(to)) return move(stream, from, to, Get{from}, Put{to});
  const unsigned blocks = blocks_for(ceil_div(to.rows, kWarp) * ceil_div(to.cols, kWarp), from, to);
  transpose_kernel<<<blocks, kThreads, 0, stream>>>(from, to);
  check(cudaGetLastError(), "launching a transpose");
}

void number_rows(cudaStream_t stream, View numbers, const Axis& axis, Index first) {
  const View line = numbers.transposed();
  const auto number = [=] __device__(Index, Index j) {
    return static_cast<double>(axis.global_of_local(first + j));
  };
  move(stream, line, line, number, Put{line});
}

void swap_rows(cudaStream_t stream, View a, ConstView partners) {
  swap_rows_kernel<<<static_cast<unsigned>(ceil_div(a.cols, kThreads / kWarp)), kThreads, 0, stream>>>(
      a, partners);
  check(cudaGetLastError(), "launching row swaps");
}

void gather_rows(cudaStream_t stream, ConstView from, ConstView rows, View to) {
  const auto load = [=] __device__(Index i, Index j) { return from(static_cast<Index>(rows(i)), j); };
  move(stream, to, from, load, Put{to});
}

void scatter_rows(cudaStream_t stream, ConstView from, ConstView rows, View to) {
  const auto store = [=] __device__(Index i, Index j, double value) {
    to(static_cast<Index>(rows(i)), j) = value;
  };
  move(stream, from, to, Get{from}, store);
}

void pull_pivot_rows(cudaStream_t stream, View a, ConstView origins, Index first, View u) {
  // What takes a pivot row's place is always one of the top rows, and those are only read.
  const Index below = first + u.rows;
  const auto load = [=] __device__(Index i, Index j) {
    const auto pivot = static_cast<Index>(origins(i));
    return make_double2(a(pivot, j), pivot >= below ? a(static_cast<Index>(origins(pivot - first)), j) : 0);
  };
  const auto store = [=] __device__(Index i, Index j, double2 values) {
    const auto pivot = static_cast<Index>(__ldg(&origins(i)));
    u(i, j) = values.x;
    if (pivot >= below) a(pivot, j) = values.y;
  };
  move(stream, u, a, load, store);
}

cudaError_t find_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, transpose_kernel);
}

}  // namespace tandem::cuda
