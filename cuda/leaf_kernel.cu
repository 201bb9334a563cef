// Chooses the shape of a leaf's kernel, and launches it.
#include <limits>

#include "cuda/kernels.hpp"
#include "cuda/leaf.cuh"
#include "cuda/leaf_cluster_exchange.cuh"
#include "cuda/status.hpp"

namespace tandem::cuda {
namespace {

// The fewer rows a block has, the sooner a column is done; the more, the fewer blocks keep DGEMM waiting.
using Smallest = LeafShape<128, kWidestLeaf, 1>;
using Small = LeafShape<128, kWidestLeaf, 2>;
using Medium = LeafShape<256, kWidestLeaf, 2>;
using Large = LeafShape<256, kWidestLeaf, 3>;
using Narrow = LeafShape<256, kWidestLeaf / 2, 5, true>;

template <template <int> class Exchange, class Shape>
__device__ void run_leaf(const LeafTask& task) {
  using Block = Leaf<Exchange, Shape>;
  __shared__ typename Block::Shared shared;
  // Hides the address, which the compiler would otherwise work out again, slowly, in every column.
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(&shared));
  asm volatile("" : "+r"(address));
  Block(task, *static_cast<typename Block::Shared*>(__cvta_shared_to_generic(address))).run();
}

template <class Shape>
__global__ void __launch_bounds__(Shape::kThreads, 1) grid_leaf_kernel(LeafTask task) {
  run_leaf<GridExchange, Shape>(task);
}

template <class Shape>
void launch_grid(cudaStream_t stream, LeafTask task, int most_blocks) {
  const Index blocks = std::min<Index>(ceil_div(task.panel.rows, Shape::kRowsPerBlock), most_blocks);
  if (task.width > Shape::kWidth || (!Shape::kOverflows && blocks * Shape::kRowsPerBlock < task.panel.rows)) {
    throw std::logic_error("a leaf is too large for its kernel");
  }
  void* arguments[] = {&task};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(grid_leaf_kernel<Shape>),
                                    static_cast<unsigned>(blocks), Shape::kThreads, arguments, 0, stream),
        "launching a leaf");
}

#if TANDEM_HAS_HOPPER

template <class Shape>
__global__ void __launch_bounds__(Shape::kThreads, 1) cluster_leaf_kernel(LeafTask task) {
#if __CUDA_ARCH__ >= 900
  run_leaf<ClusterExchange, Shape>(task);
#endif
}

template <class Shape>
void allow_large_clusters() {
  check(cudaFuncSetAttribute(cluster_leaf_kernel<Shape>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
        "cudaFuncSetAttribute");
}

// Returns false if the rows do not fit.
template <class Shape>
bool launch_cluster(cudaStream_t stream, const LeafTask& task, int most_blocks) {
  const Index needed = ceil_div(task.panel.rows, Shape::kRowsPerBlock);
  if (needed > most_blocks || task.width > Shape::kWidth) return false;
  // Blocks without rows still help to swap the rest of the panel.
  const auto blocks = static_cast<unsigned>(std::max<Index>(needed, most_blocks / 2));
  allow_large_clusters<Shape>();
  launch_early(cluster_leaf_kernel<Shape>, blocks, Shape::kThreads, true, stream, task);
  return true;
}

bool launch_cluster(cudaStream_t stream, const LeafTask& task, int most_blocks) {
  return launch_cluster<Smallest>(stream, task, most_blocks) ||
         launch_cluster<Small>(stream, task, most_blocks) ||
         launch_cluster<Medium>(stream, task, most_blocks) ||
         launch_cluster<Large>(stream, task, most_blocks);
}

#else

bool launch_cluster(cudaStream_t /*stream*/, const LeafTask& /*task*/, int /*most_blocks*/) { return false; }

#endif

// A warp looks at no more mailboxes than it has lanes.
int grid_blocks(const LeafLimits& limits) { return std::min(limits.blocks, Large::kThreads); }

}  // namespace

int largest_leaf_cluster() {
  int blocks = 0;
#if TANDEM_HAS_HOPPER
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, cluster_leaf_kernel<Large>), "cudaFuncGetAttributes");
  if (attributes.ptxVersion < 90) return 0;
  allow_large_clusters<Large>();
  const cudaLaunchConfig_t config{kLargestCluster, Large::kThreads, 0, nullptr, nullptr, 0};
  check(cudaOccupancyMaxPotentialClusterSize(&blocks, cluster_leaf_kernel<Large>, &config),
        "cudaOccupancyMaxPotentialClusterSize");
#endif
  return std::min(blocks, kLargestCluster);
}

Index LeafMailboxes::bytes_for(int blocks) { return 2 * Index{sizeof(Mailbox)} * blocks; }

Index widest_leaf(Index rows, const LeafLimits& limits) {
  return rows <= Large::kRowsPerBlock * grid_blocks(limits) ? Large::kWidth : Narrow::kWidth;
}

void factor_leaf(cudaStream_t stream, const LeafLimits& limits, LeafMailboxes& mailboxes, View panel,
                 Range leaf) {
  static_assert(kMaxOrder < std::numeric_limits<int>::max() / 2, "a leaf counts rows and columns in 32 bits");
  const auto width = static_cast<int>(leaf.size());
  if (mailboxes.last_tag > std::numeric_limits<unsigned>::max() - 2 * kWidestLeaf) {
    check(cudaMemsetAsync(mailboxes.memory, 0, LeafMailboxes::bytes_for(limits.blocks), stream),
          "cudaMemsetAsync");
    mailboxes.last_tag = 0;
  }
  const LeafTask task{panel.row_block({leaf.begin, panel.rows}), static_cast<int>(leaf.begin), width,
                      static_cast<Mailbox*>(mailboxes.memory), mailboxes.last_tag + 1};
  if (launch_cluster(stream, task, limits.cluster_blocks)) return;

  mailboxes.last_tag += width + 1;
  if (width <= Narrow::kWidth) return launch_grid<Narrow>(stream, task, grid_blocks(limits));
  launch_grid<Large>(stream, task, grid_blocks(limits));
}

}  // namespace tandem::cuda
