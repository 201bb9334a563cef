#include "report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "report/numbers.hpp"

namespace tandem::report {
namespace {

// In the units of the view box, which are about a pixel.
constexpr double kWide = 760;
constexpr double kNarrow = 370;
constexpr double kHeight = 190;
constexpr double kLeft = 52;
constexpr double kRight = 18;
constexpr double kTop = 8;
constexpr double kBottom = 36;
constexpr double kLetterWidth = 6.5;
constexpr double kDotPitch = 3;    ///< of the dots in a square of this size, one is drawn
constexpr double kCrossPitch = 5;  ///< likewise
constexpr std::size_t kFewPoints = 60;

/// The y axis spans at least this part of its values, or noise of 0.1% would look like a fault.
constexpr double kLeastSpan = 0.1;

// Told apart with any kind of colour blindness. Red is kept for faults.
constexpr std::array<std::string_view, 2> kColours{"#1f5fa8", "#d98a00"};
constexpr std::string_view kFaultColour = "#b3261e";
constexpr std::string_view kFaintColour = "#aab6c6";
constexpr std::string_view kLevelColour = "#4b5563";

// Far beyond any measurement, and small enough to subtract.
bool drawable(double value) { return std::abs(value) < 1e100; }
bool drawable(const Point& point) { return drawable(point.x) && drawable(point.y); }

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

/// Maps values to the view box, from one round number to another.
class Axis {
 public:
  Axis(Range values, double from, double to, double ticks, double least_span, double least_step)
      : from_(from), to_(to) {
    const double size = std::max(std::abs(values.low), std::abs(values.high));
    const double missing = (size > 1e-9 ? least_span * size : 1) - (values.high - values.low);
    if (missing > 0) {
      const double low = values.low - missing / 2;
      values = {values.low >= 0 ? std::max(0.0, low) : low, values.high + missing / 2};
    }
    const double rough = (values.high - values.low) / ticks;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = std::max(least_step, power * (rough > 5 * power     ? 10
                                          : rough > 2 * power   ? 5
                                          : rough > 1.2 * power ? 2
                                                                : 1));
    range_ = {step_ * std::floor(values.low / step_), step_ * std::ceil(values.high / step_)};
  }

  /// With a slot for each of `names` things.
  Axis(std::size_t names, double from, double to)
      : from_(from), to_(to), range_{-0.5, static_cast<double>(names) - 0.5} {}

  double operator()(double value) const {
    return from_ + (to_ - from_) * (value - range_.low) / (range_.high - range_.low);
  }

  struct Tick {
    double place = 0;
    std::string label;
  };

  [[nodiscard]] std::vector<Tick> round_ticks() const {
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step_) + 1e-9)));
    std::vector<Tick> ticks;
    for (Index at = std::llround(range_.low / step_); at <= std::llround(range_.high / step_); ++at) {
      const double value = static_cast<double>(at) * step_;
      ticks.push_back({(*this)(value), grouped(value, decimals)});
    }
    return ticks;
  }

  /// As many of the names as have room.
  [[nodiscard]] std::vector<Tick> named_ticks(const std::vector<std::string>& names) const {
    constexpr std::size_t kLongest = 18;
    const std::size_t letters = std::min(kLongest, std::ranges::max(names, {}, &std::string::size).size());
    const double room = (to_ - from_) / (kLetterWidth * static_cast<double>(letters + 1));
    const auto stride = static_cast<std::size_t>(std::ceil(static_cast<double>(names.size()) / room));
    std::vector<Tick> ticks;
    for (std::size_t at = stride / 2; at < names.size(); at += stride)
      ticks.push_back({(*this)(static_cast<double>(at)), shortened(names[at], kLongest)});
    return ticks;
  }

 private:
  double from_;
  double to_;
  Range range_;
  double step_ = 1;
};

std::vector<Point> one_per_square(const std::vector<Point>& points, double pitch) {
  std::set<std::pair<Index, Index>> taken;
  std::vector<Point> kept;
  for (const Point& point : points) {
    if (taken.emplace(std::llround(point.x / pitch), std::llround(point.y / pitch)).second)
      kept.push_back(point);
  }
  return kept;
}

// The lowest and the highest point of each pixel column, in their order.
std::vector<Point> envelope(std::vector<Point> points) {
  std::ranges::stable_sort(points, {}, &Point::x);
  std::vector<Point> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const Point& p) { return p.x >= first->x + 1; });
    const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Point::y);
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    first = end;
  }
  return kept;
}

void draw_points(Markup& svg, const std::vector<Point>& points, Mark mark, std::string_view colour) {
  const bool few = points.size() <= kFewPoints;
  const auto stroke = [&](double width) { svg.add(R"(" stroke="{}" stroke-width="{}"/>)", colour, width); };
  if (mark == Mark::Line) {
    svg.add(R"(<polyline points=")");
    for (const Point& point : envelope(points)) svg.add("{:.1f},{:.1f} ", point.x, point.y);
    stroke(few ? 1.6 : 1.1);
    if (points.size() > kFewPoints / 3) return;
  }
  svg.add(R"(<path d=")");
  if (mark == Mark::Crosses) {
    for (const Point& point : one_per_square(points, kCrossPitch))
      svg.add("M{:.0f} {:.0f}l7 7m0-7l-7 7", point.x - 3.5, point.y - 3.5);
    stroke(1.8);
  } else {
    for (const Point& point : one_per_square(points, kDotPitch))
      svg.add("M{:.1f} {:.1f}h0", point.x, point.y);
    stroke(few ? 5.5 : 3.8);
  }
}

void draw_level(Markup& svg, const Level& level, double from, double to, double y) {
  const bool is_limit = level.tone == Tone::Bad;
  svg.add(R"(<path d="M{} {:.1f}H{}" stroke="{}" stroke-dasharray="{}"/>)", from, y, to,
          is_limit ? kFaultColour : kLevelColour, is_limit ? "6 4" : "1 3");
}

void add_to_legend(Markup& legend, const Markup& sample, std::string_view name) {
  if (name.empty()) return;
  legend.add(R"(<span><svg viewBox="0 0 18 10" aria-hidden="true">)");
  legend.add_markup(sample);
  legend.add("</svg>{}</span>", name);
}

}  // namespace

bool has_points(const Chart& chart) {
  return std::ranges::any_of(chart.series, [](const Series& series) {
    return std::ranges::any_of(series.points, [](const Point& point) { return drawable(point); });
  });
}

Markup draw(const Chart& chart, bool wide) {
  Range xs;
  Range ys;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      if (!drawable(point)) continue;
      xs.include(point.x);
      ys.include(point.y);
    }
  }
  for (const Level& level : chart.levels) {
    if (drawable(level.y)) ys.include(level.y);
  }
  const double width = wide ? kWide : kNarrow;
  const double right = width - kRight;
  const double bottom = kHeight - kBottom;
  const bool named = !chart.x_names.empty();
  const Axis x = named ? Axis(chart.x_names.size(), kLeft, right)
                       : Axis(xs, kLeft, right, wide ? 14 : 7, 1e-3, chart.whole_x ? 1 : 0);
  const Axis y(ys, bottom, kTop, 6, kLeastSpan, 0);

  Markup svg;
  svg.add(R"(<figure><figcaption>{}</figcaption><svg viewBox="0 0 {} {}" role="img" aria-label="{}">)",
          chart.title, width, kHeight, chart.title);
  for (const auto& [place, label] : y.round_ticks()) {
    svg.add(R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" class="y">{}</text>)", kLeft,
            place, right, kLeft - 6, place + 3.5, label);
  }
  for (const auto& [place, label] : named ? x.named_ticks(chart.x_names) : x.round_ticks()) {
    svg.add(R"(<path class="axis" d="M{:.1f} {}v4"/><text x="{:.1f}" y="{}">{}</text>)", place, bottom, place,
            bottom + 16, label);
  }
  svg.add(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}">{}</text>)", kLeft, bottom, right,
          (kLeft + right) / 2, kHeight - 4, chart.x_title);

  Markup legend;
  std::size_t colours_used = 0;
  for (const Series& series : chart.series) {
    const std::string_view colour = series.mark == Mark::Crosses ? kFaultColour
                                    : series.mark == Mark::FaintDots
                                        ? kFaintColour
                                        : kColours.at(colours_used++ % kColours.size());
    std::vector<Point> placed;
    for (const Point& point : series.points) {
      if (drawable(point)) placed.push_back({x(point.x), y(point.y)});
    }
    if (placed.empty()) continue;
    draw_points(svg, placed, series.mark, colour);
    Markup sample;
    draw_points(sample, {{9, 5}}, series.mark, colour);
    add_to_legend(legend, sample, series.name);
  }
  for (const Level& level : chart.levels) {
    if (!drawable(level.y)) continue;
    draw_level(svg, level, kLeft, right, y(level.y));
    Markup sample;
    draw_level(sample, level, 1, 17, 5);
    add_to_legend(legend, sample, level.name);
  }
  svg.add(R"(</svg><div class="legend">)");
  svg.add_markup(legend);
  svg.add("</div></figure>\n");
  return svg;
}

}  // namespace tandem::report
