#pragma once

#include "lu/buffers.hpp"
#include "lu/emulation.hpp"
#include "lu/local_matrix.hpp"
#include "lu/machinery.hpp"
#include "lu/timeline.hpp"

namespace tandem {

/// What the parts of one rank's solve work on and with.
struct Context {
  const Layout& layout;
  const Buffers& buffers;
  LocalMatrix& matrix;
  Timeline& timeline;
  Emulation& emulation;
  const Engine& engine;
  Scheduler& scheduler;
  Queues& queues;
  Channels& channels;
};

}  // namespace tandem
