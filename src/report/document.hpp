// What a report says, apart from how it is drawn. All strings here are plain text.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tandem/index.hpp"

namespace tandem::report {

/// Colour only repeats what the words say, since a page may be printed in grey.
enum class Tone { Plain, Good, Warning, Bad };

struct Fact {
  std::string label;
  std::string text;
};

struct Facts {
  std::vector<Fact> facts;  ///< those without a text are left out
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::Plain;
};

/// A file or a command, with its lines and blanks as they are.
struct Listing {
  std::string caption;
  std::string text;
};

enum class Align { Left, Right };

struct Column {
  std::string title;
  Align align = Align::Left;
};

struct Row {
  std::vector<std::string> cells;
  Tone tone = Tone::Plain;
};

inline constexpr std::size_t kMostRows = 200;

/// The rows that matter most come first, since a page shows only kMostRows.
struct Table {
  std::string caption;
  std::vector<Column> columns;
  std::vector<Row> rows;
  Index left_out = 0;  ///< rows that were never added
};

/// The columns that have any text in the first `rows` rows. The others are left out.
inline std::vector<std::size_t> filled_columns(const Table& table, std::size_t rows) {
  std::vector<std::size_t> filled;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const auto has_text = [&](const Row& row) { return !row.cells.at(at).empty(); };
    if (std::ranges::any_of(std::span(table.rows).first(rows), has_text)) filled.push_back(at);
  }
  return filled;
}

struct Point {
  double x = 0;
  double y = 0;
};

enum class Mark { Dots, FaintDots, Line, Crosses };

/// Points that are not finite are left out. A line's are in the order of x.
struct Series {
  std::string name;
  Mark mark = Mark::Dots;
  std::vector<Point> points;
};

/// A horizontal line, such as a required rate.
struct Level {
  std::string name;
  double y = 0;
  Tone tone = Tone::Plain;
};

struct Chart {
  std::string title;  ///< with the unit of y
  std::string x_title;
  std::vector<Series> series;
  std::vector<Level> levels;
  std::vector<std::string> x_names;  ///< if given, x is a place in this list
  bool whole_x = false;              ///< x counts something, so no tick is a fraction
};

/// Drawn two abreast. Those without a point are left out.
struct Charts {
  std::vector<Chart> charts;
  bool first_leads = false;  ///< and so has the whole width
};

using Block = std::variant<Paragraph, Facts, Table, Charts, Listing>;

struct Section {
  std::string title;
  std::vector<Block> blocks;
  bool brief = false;  ///< the text summary has its paragraphs and the tops of its tables
};

struct Banner {
  std::string word;
  Tone tone = Tone::Plain;
  std::vector<std::string> sentences;
};

/// A headline number.
struct Figure {
  std::string label;
  std::string value;
  std::string note;
};

struct Document {
  std::string title;
  std::string subtitle;
  Banner banner;
  std::vector<Figure> figures;
  std::vector<Section> sections;
  std::vector<std::string> signers;
  std::string footer;
};

}  // namespace tandem::report
