// Measures from which depth emulation beats the GPU's own FP64.
#pragma once

#include <limits>

#include "lu/buffers.hpp"
#include "lu/machinery.hpp"

namespace tandem {

struct BreakEven {
  double depth = std::numeric_limits<double>::infinity();  ///< an effective_depth()
  double gflops = 0;                                       ///< of the widest step, done the faster way
};

/// Times a deep and a shallow product of the layout's own, in `buffers`, whose contents are lost.
BreakEven measure_break_even(const Layout& layout, const Buffers& buffers, Queues& queues,
                             double native_gflops);

}  // namespace tandem
