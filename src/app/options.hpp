// What the subcommands declare their options with. Only options.cpp includes CLI11, which is slow to
// compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tandem/index.hpp"

namespace CLI {
class App;
}

namespace tandem {

using Text = const std::string&;
using Store = std::function<void(Text)>;

/// Adds options under one heading of the help. A Store that throws Unexpected gives an InputError.
class Options {
 public:
  explicit Options(CLI::App& app, std::string heading = "Options")
      : app_(app), heading_(std::move(heading)) {}

  [[nodiscard]] Options under(Text heading) const { return Options(app_, heading); }
  [[nodiscard]] Options subcommand(Text name, Text help, const std::function<void()>& when_chosen) const;

  void flag(Text name, Text help, bool& target) const;
  /// A name without a dash is positional.
  void value(Text name, Text form, Text help, const Store& store) const;
  /// The value may be left out, and is then empty.
  void optional_value(Text name, Text form, Text help, const Store& store) const;
  /// Values between commas, or the option several times. Blanks would swallow the input file's name.
  void list(Text name, Text help, const Store& store) const;
  /// Any number of positional arguments.
  void rest(Text name, Text help, const Store& store) const;

  /// An option of another command, left out of the help. Giving it is an error that tells `reason`.
  void refuse(Text name, Text reason) const;

  void excludes(Text name, Text other) const;
  void needs(Text name, Text other) const;

 private:
  CLI::App& app_;
  std::string heading_;
};

struct Program {
  std::string name;
  std::string description;
  std::string footer;
  std::string version;  ///< if empty, there is no --version
};

/// Parses `arguments`, which start with the program's name, by the options that `declare` adds. Returns
/// the text to print if that is all they ask for. Throws InputError.
std::optional<std::string> parse_options(const Program& program, const std::vector<std::string>& arguments,
                                         const std::function<void(const Options&)>& declare);

/// Thrown by a converter with what it expected; the option adds its name and value.
struct Unexpected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace convert {

template <class Value>
Value require(const std::optional<Value>& value, const char* expected) {
  if (!value) throw Unexpected(expected);
  return *value;
}

Index integer(Text text, Index least, Index most);
int count(Text text);  ///< of threads, ranks on a node, or SMs
Index size(Text text);
double positive(Text text);
double real(Text text, double least, double most);
double duration(Text text);  ///< in seconds, from 90, 90s, 10m or 1.5h
std::string file_name(Text text);

}  // namespace convert
}  // namespace tandem
