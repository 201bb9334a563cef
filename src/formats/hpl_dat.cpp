#include "formats/hpl_dat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <functional>
#include <limits>
#include <span>
#include <system_error>

#include "formats/dat_lines.hpp"
#include "formats/input_error.hpp"
#include "formats/names.hpp"
#include "formats/quantities.hpp"

namespace tandem {
namespace {

struct Range {
  Index least = std::numeric_limits<int>::min();
  Index most = std::numeric_limits<int>::max();
};

using Names = std::span<const std::string_view>;

constexpr std::array<std::string_view, 2> kFormNames{"transposed", "not transposed"};
constexpr std::array<std::string_view, 2> kSwitchNames{"no", "yes"};

// Hands out the values of one line after another, and words the errors and notices.
class Reader {
 public:
  Reader(std::string_view text, std::string file_name)
      : file_name_(std::move(file_name)), lines_(significant_lines(text)), next_(find_device_line(lines_)) {}

  [[nodiscard]] bool at_end() const { return next_ == std::ssize(lines_); }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  void notice(std::string_view text) { notices_.push_back(located(text)); }

  void read_destination(HplDat& input) {
    next_line("the output device");
    const auto device = parse_integer(leading_values(lines_[next_ - 1], 1).front());
    if (device == 6) return;
    input.destination = device == 7 ? Destination::StandardError : Destination::File;
    if (device == 7) return;
    if (next_ < 2) throw InputError(located("the device is a file, but no line above it gives a name"));
    input.output_file = lines_[next_ - 2].words.front();
  }

  Index count(std::string_view what) {
    return integer(fmt::format("the number of {}", what), {1, kMaxValuesPerList});
  }

  std::vector<Index> integers(std::string_view what, Index count, Range range = {}) {
    std::vector<Index> values;
    for (const std::string& word : leading_values(next_line(what), count)) {
      const auto value = parse_integer(word);
      if (!value || *value < range.least || *value > range.most) reject(what, word, expected(word, range));
      values.push_back(*value);
    }
    if (std::ssize(values) < count) {
      notice(fmt::format("{} has a count of {} but {}; running what is there", what, count,
                         show_count(std::ssize(values), "value")));
    }
    return values;
  }

  Index integer(std::string_view what, Range range = {}) { return integers(what, 1, range).front(); }

  /// A line with a count, and the line with that many values.
  std::vector<Index> list(std::string_view what, Range range = {}) {
    return integers(what, count(fmt::format("{}s", what)), range);
  }

  double real(std::string_view what) {
    const std::string word = leading_values(next_line(what), 1).front();
    const auto value = parse_real(word);
    if (!value) reject(what, word, "a finite number such as 16.0");
    return *value;
  }

  template <class Code>
  Code code(std::string_view what, Names names, Code otherwise) {
    return decode(what, integer(what), names, otherwise);
  }

  template <class Code>
  std::vector<Code> codes(std::string_view what, Names names, Code otherwise) {
    std::vector<Code> decoded;
    for (const Index value : list(what)) decoded.push_back(decode(what, value, names, otherwise));
    return decoded;
  }

  Index at_least(std::string_view what, Index least, Index otherwise) {
    const Index value = integer(what);
    if (value >= least) return value;
    notice(fmt::format("{} {} is below {}; using {}", what, value, least, otherwise));
    return otherwise;
  }

 private:
  const DatLine& next_line(std::string_view what) {
    if (at_end()) throw InputError(located(fmt::format("the file ends here; expected {} next", what)));
    return lines_[next_++];
  }

  /// `text`, after the file's name and the number of the line that was read last.
  [[nodiscard]] std::string located(std::string_view text) const {
    return fmt::format("{}, line {}: {}", file_name_, next_ == 0 ? 1 : lines_[next_ - 1].number, text);
  }

  [[noreturn]] void reject(std::string_view what, std::string_view found, std::string_view wanted) const {
    constexpr std::size_t kQuoted = 40;
    throw InputError(located(fmt::format("found '{}{}' for {}; expected {}", found.substr(0, kQuoted),
                                         found.size() > kQuoted ? "..." : "", what, wanted)));
  }

  static std::string expected(std::string_view word, Range range) {
    std::string text = "a whole number in plain digits";
    if (range.least != Range{}.least) text += fmt::format(", from {} to {}", range.least, range.most);
    if (word.find_first_of(", ") != std::string_view::npos) {
      text += " (no thousands separators; commas only between exactly as many values as the count)";
    }
    return text;
  }

  template <class Code>
  Code decode(std::string_view what, Index value, Names names, Code otherwise) {
    if (value >= 0 && value < std::ssize(names)) return static_cast<Code>(value);
    const int used = static_cast<int>(otherwise);
    notice(fmt::format("{} {} is not a known code; using {}, {}", what, value, used, names[used]));
    return otherwise;
  }

  std::string file_name_;
  std::vector<DatLine> lines_;
  Index next_;
  std::vector<std::string> notices_;
};

std::vector<Grid> read_grids(Reader& reader) {
  const Mapping mapping = reader.code("PMAP", kMappingNames, Mapping::RowMajor);
  const Index count = reader.count("process grids");
  const std::vector<Index> ps = reader.integers("P", count, {1, kMaxGridSide});
  const std::vector<Index> qs = reader.integers("Q", count, {1, kMaxGridSide});
  std::vector<Grid> grids(std::min(ps.size(), qs.size()));
  for (std::size_t i = 0; i < grids.size(); ++i) {
    grids[i] = {static_cast<int>(ps[i]), static_cast<int>(qs[i]), mapping};
  }
  return grids;
}

// Lines 26 to 31, which the files of some forks lack.
void read_last_lines(Reader& reader, Sweep& sweep) {
  sweep.swap = Swap::Long;
  sweep.alignment = 4;
  std::string defaults;
  const auto present = [&](std::string_view otherwise) {
    if (reader.at_end()) defaults.append(defaults.empty() ? "" : ", ").append(otherwise);
    return !reader.at_end();
  };
  if (present("SWAP long")) sweep.swap = reader.code("SWAP", kSwapNames, Swap::Long);
  if (present(fmt::format("swapping threshold {}", sweep.swap_threshold))) {
    sweep.swap_threshold = reader.at_least("the swapping threshold", 0, 0);
  }
  if (present("L1 transposed")) sweep.l1_transposed = reader.code("L1", kFormNames, 0) == 0;
  if (present("U transposed")) sweep.u_transposed = reader.code("U", kFormNames, 0) == 0;
  if (present("EQUIL 1")) sweep.equilibration = reader.code("EQUIL", kSwitchNames, 1) == 1;
  if (present("ALIGN 4")) sweep.alignment = reader.at_least("ALIGN", 1, sweep.alignment);
  if (!defaults.empty()) reader.notice("the file ends here; using " + defaults);
}

// netlib's reader takes the rest of a longer line for the next one.
constexpr std::size_t kLongestLine = 250;

class Writer {
 public:
  [[nodiscard]] const std::string& text() const { return text_; }

  void title(std::string_view words) { text_.append(words.substr(0, kLongestLine)).push_back('\n'); }

  template <class Value>
  void line(const Value& value, std::string_view label) {
    title(fmt::format("{:<12} {}", fmt::to_string(value), label));
  }

  template <class Value, class Number = std::identity>
  void values(const std::vector<Value>& list, std::string_view label, Number number = {}) {
    std::vector<Index> numbers(list.size());
    std::ranges::transform(list, numbers.begin(), [&](const Value& value) {
      return static_cast<Index>(std::invoke(number, value));
    });
    line(fmt::format("{}", fmt::join(numbers, " ")), label);
  }

  template <class Value>
  void list(const std::vector<Value>& list, std::string_view name, std::string_view legend = "") {
    line(list.size(), fmt::format("how many {}", name));
    values(list, fmt::format("{}{}", name, legend));
  }

 private:
  std::string text_;
};

}  // namespace

std::string format_hpl_dat(const HplDat& input, std::string_view title, std::string_view subtitle) {
  constexpr std::array kDevices{6, 7, 8};
  constexpr std::string_view kOrders = ": 0 Left, 1 Crout, 2 Right";
  if (input.output_file.size() > kLongestLine)
    throw InputError(fmt::format("netlib's HPL reads no file name of over {} bytes", kLongestLine));
  const Sweep& sweep = input.sweep;
  Writer file;
  file.title(title);
  file.title(subtitle);
  file.line(input.output_file.empty() ? "HPL.out" : input.output_file,
            "output file, unless the next line is 6 or 7");
  file.line(kDevices.at(static_cast<int>(input.destination)),
            "device out: 6 standard output, 7 standard error, 8 the file above");
  file.list(sweep.orders, "Ns");
  file.list(sweep.block_sizes, "NBs");
  file.line(static_cast<int>(sweep.grids.front().mapping), "PMAP: 0 row-major, 1 column-major");
  file.line(sweep.grids.size(), "how many grids");
  file.values(sweep.grids, "Ps", &Grid::p);
  file.values(sweep.grids, "Qs", &Grid::q);
  file.line(fmt::format("{:#}", sweep.threshold), "residual threshold");
  file.list(sweep.pfacts, "PFACTs", kOrders);
  file.list(sweep.nbmins, "NBMINs");
  file.list(sweep.ndivs, "NDIVs");
  file.list(sweep.rfacts, "RFACTs", kOrders);
  file.list(sweep.broadcasts, "BCASTs",
            ": 0 1ring, 1 1ringM, 2 2ring, 3 2ringM, 4 Blong, 5 BlongM, 6 Native");
  file.list(sweep.lookaheads, "DEPTHs");
  file.line(static_cast<int>(sweep.swap), "SWAP: 0 binary exchange, 1 long, 2 mix");
  file.line(sweep.swap_threshold, "SWAP 2 uses the binary exchange up to this many columns");
  file.line(sweep.l1_transposed ? 0 : 1, "L1, no effect");
  file.line(sweep.u_transposed ? 0 : 1, "U, no effect");
  file.line(sweep.equilibration ? 1 : 0, "EQUIL, no effect");
  file.line(sweep.alignment, "ALIGN, no effect");
  return file.text();
}

std::string load_input(const std::string& path) {
  std::string text(kMaxInputBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  if (file.gcount() > kMaxInputBytes) {
    throw InputError(
        fmt::format("{} is larger than {}, the limit for an input", path, show_bytes(kMaxInputBytes)));
  }
  text.resize(file.gcount());
  return text;
}

HplDat parse_hpl_dat(std::string_view text, const std::string& file_name) {
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    throw InputError(
        fmt::format("{}, line {}: found a NUL byte, as in UTF-16 or binary files; save it as UTF-8 text",
                    file_name, 1 + std::ranges::count(text.substr(0, nul), '\n')));
  }
  Reader reader(text, file_name);
  HplDat input;
  Sweep& sweep = input.sweep;
  reader.read_destination(input);
  sweep.orders = reader.list("N", {0, kMaxOrder});
  sweep.block_sizes = reader.list("NB", {1, kMaxOrder});
  sweep.grids = read_grids(reader);
  sweep.threshold = reader.real("the threshold");
  sweep.pfacts = reader.codes("PFACT", kOrderNames, Order::Right);
  sweep.nbmins = reader.list("NBMIN", {1, kMaxOrder});
  sweep.ndivs = reader.list("NDIV", {2, kMaxOrder});
  sweep.rfacts = reader.codes("RFACT", kOrderNames, Order::Right);
  sweep.broadcasts = reader.codes("BCAST", kBroadcastNames, Broadcast::RingModified);
  sweep.lookaheads = reader.list("DEPTH", {0, kMaxOrder});
  read_last_lines(reader, sweep);
  input.notices = reader.notices();
  return input;
}

}  // namespace tandem
