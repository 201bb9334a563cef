#pragma once

#include "engine/engine.hpp"
#include "lu/buffers.hpp"

namespace tandem {

/// The two allocations behind a solve's Buffers. They are kept for the next solve: mapping and pinning
/// memory can take longer than solving.
class Workspace {
 public:
  /// Holds at least `sizes` afterwards, and more only within `budget`. Returns false if it cannot.
  [[nodiscard]] bool reserve(Engine& engine, const ArenaSizes& sizes, const Memory& budget);
  [[nodiscard]] Buffers cut(const Layout& layout) const;
  [[nodiscard]] Index device_bytes() const;

 private:
  ArenaSizes held_;
  Space space_ = Space::Host;
  Allocation engine_;
  Allocation host_;
};

}  // namespace tandem
