#include "solver/workspace.hpp"

namespace tandem {
namespace {

constexpr Index kBytes = sizeof(double);

}  // namespace

bool Workspace::reserve(Engine& engine, const ArenaSizes& sizes, const Memory& budget) {
  space_ = engine.space();
  const auto drop_unless_fit = [](Allocation& memory, Index& held, Index needed, Index allowed) {
    if (held >= needed && held <= std::max(needed, allowed / kBytes) && needed > 0) return;
    memory.reset();
    held = 0;
  };
  drop_unless_fit(engine_, held_.engine, sizes.engine, space_ == Space::Host ? budget.host : budget.gpu);
  drop_unless_fit(host_, held_.host, sizes.host, budget.host);

  const auto fill = [&](Allocation& memory, Index& held, Index needed, Space space) {
    if (held >= needed) return;
    memory = engine.allocate(needed, space);
    held = needed;
  };
  try {
    fill(engine_, held_.engine, sizes.engine, space_);
    fill(host_, held_.host, sizes.host, Space::Host);
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

Buffers Workspace::cut(const Layout& layout) const {
  Arena engine(engine_.get(), space_);
  Arena host(host_.get(), Space::Host);
  const ArenaSizes sizes = arena_sizes(layout);
  if (sizes.engine > held_.engine || sizes.host > held_.host)
    throw std::logic_error("memory was not reserved");
  return {layout, engine, host};
}

Index Workspace::device_bytes() const { return space_ == Space::Device ? held_.engine * kBytes : 0; }

}  // namespace tandem
