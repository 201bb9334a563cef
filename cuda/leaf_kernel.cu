// Chooses the shape of a leaf's kernel, and launches it.
#include <cstdlib>

#include "cuda/kernels.hpp"
#include "cuda/leaf.cuh"
#include "cuda/leaf_cluster_exchange.cuh"
#include "cuda/status.hpp"

namespace tandem::cuda {
namespace {

template <template <int> class Exchange, int kThreads, int kWidth, int kRows>
__device__ void run_leaf(const LeafTask& task) {
  using Block = Leaf<Exchange, kThreads, kWidth, kRows>;
  __shared__ typename Block::Shared shared;
  Block(task, shared).run();
}

template <int kThreads, int kWidth, int kRows>
__global__ void __launch_bounds__(kThreads, 1) grid_leaf_kernel(LeafTask task) {
  run_leaf<GridExchange, kThreads, kWidth, kRows>(task);
}

template <int kThreads, int kWidth, int kRows>
void launch_grid(cudaStream_t stream, LeafTask task, int most_blocks) {
  // A warp looks at no more mailboxes than it has lanes.
  const Index blocks = std::min<Index>({ceil_div(task.panel.rows, kThreads * kRows), most_blocks, kThreads});
  void* arguments[] = {&task};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(grid_leaf_kernel<kThreads, kWidth, kRows>),
                                    static_cast<unsigned>(blocks), kThreads, arguments, 0, stream),
        "launching a leaf");
}

#if TANDEM_HAS_CLUSTERS

template <int kThreads, int kWidth, int kRows>
__global__ void __launch_bounds__(kThreads, 1) cluster_leaf_kernel(LeafTask task) {
#if __CUDA_ARCH__ >= 900
  run_leaf<ClusterExchange, kThreads, kWidth, kRows>(task);
#endif
}

template <class Kernel>
void allow_large_clusters(Kernel kernel) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
        "cudaFuncSetAttribute");
}

// Returns false if the rows do not fit.
template <int kThreads, int kWidth, int kRows>
bool launch_cluster(cudaStream_t stream, const LeafTask& task, int most_blocks) {
  const Index needed = ceil_div(task.panel.rows, kThreads * kRows);
  if (needed > most_blocks) return false;
  // Blocks without rows still help to swap the rest of the panel.
  const auto blocks = static_cast<unsigned>(std::max<Index>(needed, most_blocks / 2));
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{blocks, kThreads, 0, stream, &cluster, 1};
  allow_large_clusters(cluster_leaf_kernel<kThreads, kWidth, kRows>);
  check(cudaLaunchKernelEx(&config, cluster_leaf_kernel<kThreads, kWidth, kRows>, task), "launching a leaf");
  return true;
}

bool launch_cluster(cudaStream_t stream, const LeafTask& task, int most_blocks) {
  const int v = getenv("X_CL") ? atoi(getenv("X_CL")) : 0;
  if (v == 9) return false;
  if (v == 1) return launch_cluster<128, 32, 1>(stream, task, most_blocks);
  if (v == 2) return launch_cluster<256, 32, 1>(stream, task, most_blocks);
  if (v == 3) return launch_cluster<128, 32, 2>(stream, task, most_blocks);
  if (v == 4) return launch_cluster<256, 32, 2>(stream, task, most_blocks);
  if (v == 5 && task.width <= 16) return launch_cluster<256, 16, 4>(stream, task, most_blocks);
  if (v == 6 && task.panel.rows > 4096) return false;
  // The fewer rows a block has, the sooner a column is done.
  return launch_cluster<128, 32, 1>(stream, task, most_blocks) ||
         launch_cluster<256, 32, 1>(stream, task, most_blocks) ||
         launch_cluster<256, 32, 2>(stream, task, most_blocks);
}

#else

bool launch_cluster(cudaStream_t /*stream*/, const LeafTask& /*task*/, int /*most_blocks*/) { return false; }

#endif

}  // namespace

int largest_leaf_cluster() {
  int blocks = 0;
#if TANDEM_HAS_CLUSTERS
  const auto kernel = cluster_leaf_kernel<256, 32, 2>;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
  if (attributes.ptxVersion < 90) return 0;
  allow_large_clusters(kernel);
  const cudaLaunchConfig_t config{kLargestCluster, 256, 0, nullptr, nullptr, 0};
  check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config),
        "cudaOccupancyMaxPotentialClusterSize");
#endif
  return std::min(blocks, kLargestCluster);
}

Index LeafMailboxes::bytes_for(int blocks) { return 2 * Index{sizeof(Mailbox)} * blocks; }

Index widest_leaf(Index rows, const LeafLimits& limits) {
  if (getenv("X_WIDE")) return rows <= atoi(getenv("X_WIDE")) ? 32 : 16;
  return rows <= Index{512} * limits.blocks ? kWidestLeaf : kWidestLeaf / 2;
}

void factor_leaf(cudaStream_t stream, const LeafLimits& limits, LeafMailboxes& mailboxes, View panel,
                 Range leaf) {
  if (leaf.size() > kWidestLeaf || panel.rows > std::numeric_limits<int>::max()) {
    throw std::logic_error("a leaf is too large for its kernel");
  }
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
  if (width <= kWidestLeaf / 2) return launch_grid<256, 16, 4>(stream, task, limits.blocks);
  launch_grid<256, 32, 2>(stream, task, limits.blocks);
}

}  // namespace tandem::cuda
