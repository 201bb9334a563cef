// Draws a chart as inline SVG.
#pragma once

#include "report/document.hpp"
#include "report/escape.hpp"

namespace tandem::report {

[[nodiscard]] bool has_points(const Chart& chart);

/// A <figure>, `wide` as the page or half of that. Its size depends on the area that the points cover and not
/// on their number, and no extreme is lost: a single dip in a million points is drawn.
Markup draw(const Chart& chart, bool wide);

}  // namespace tandem::report
