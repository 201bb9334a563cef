#include "app/options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "grid/narrow.hpp"

namespace tandem {

Options Options::subcommand(Text name, Text help, const std::function<void()>& when_chosen) const {
  return Options(*app_.add_subcommand(name, help)->footer("")->callback(when_chosen));
}

void Options::flag(Text name, Text help, bool& target) const {
  app_.add_flag(name, target, help)->group(heading_);
}

void Options::value(Text name, Text form, Text help, const Store& store) const {
  const auto store_all = [name, store](const CLI::results_t& texts) {
    for (Text text : texts) {
      try {
        store(text);
      } catch (const Unexpected& expected) {
        throw InputError(fmt::format("found '{}' for {}; expected {}", text, name, expected.what()));
      }
    }
    return true;
  };
  app_.add_option(name, CLI::callback_t(store_all), help)->type_name(form)->group(heading_);
}

void Options::optional_value(Text name, Text form, Text help, const Store& store) const {
  value(name, form, help, store);
  app_.get_option(name)->expected(0, 1);
}

void Options::list(Text name, Text help, const Store& store) const {
  value(name, "LIST", help, store);
  app_.get_option(name)->delimiter(',')->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Options::rest(Text name, Text help, const Store& store) const {
  value(name, "", help, store);
  app_.get_option(name)->expected(1, -1)->allow_extra_args();
}

void Options::refuse(Text name, Text reason) const {
  const std::string message = fmt::format("'xhpl {}' does not take {}: {}", app_.get_name(), name, reason);
  under("").value(name, "", "", [message](Text /*value*/) { throw InputError(message); });
}

void Options::excludes(Text name, Text other) const { app_.get_option(name)->excludes(other); }

void Options::needs(Text name, Text other) const { app_.get_option(name)->needs(other); }

std::optional<std::string> parse_options(const Program& program, const std::vector<std::string>& arguments,
                                         const std::function<void(const Options&)>& declare) {
  CLI::App app(program.description, program.name);
  app.footer(program.footer);
  if (!program.version.empty()) app.set_version_flag("--version", program.version);
  app.get_formatter()->column_width(32);
  declare(Options(app));
  app.require_subcommand(0, 1);

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return fmt::format("{}\n", version.what());
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  if (!app.get_subcommands().empty() && arguments[1] != app.get_subcommands().front()->get_name())
    throw InputError("a subcommand must come before its options");
  return std::nullopt;
}

namespace convert {

// CLI11's own conversion would take 010 for 8, and nan for a number.
Index integer(Text text, Index least, Index most) {
  const auto value = parse_integer(text);
  // A leading zero is most likely the second half of 100,000.
  if (value && *value >= least && *value <= most && (text.size() == 1 || text.front() != '0')) return *value;
  throw Unexpected(fmt::format("a whole number from {} to {}, with no thousands separator", least, most));
}

int count(Text text) { return narrow(integer(text, 1, 65'536)); }

Index size(Text text) { return require(parse_bytes(text), "a size such as 512M or 16G"); }

double positive(Text text) {
  const auto value = parse_real(text);
  if (!value || *value <= 0) throw Unexpected("a number above 0, with no thousands separator");
  return *value;
}

double real(Text text, double least, double most) {
  const auto value = parse_real(text);
  if (value && *value >= least && *value <= most) return *value;
  throw Unexpected(fmt::format("a number from {:g} to {:g}", least, most));
}

double duration(Text text) {
  constexpr double kLongest = 1000 * 3600;
  const bool has_unit = text.ends_with('s') || text.ends_with('m') || text.ends_with('h');
  const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1;
  const double seconds = unit * parse_real(has_unit ? text.substr(0, text.size() - 1) : text).value_or(-1);
  if (seconds < 0 || seconds > kLongest) throw Unexpected("a time such as 90s, 10m or 1.5h, up to 1000h");
  return seconds;
}

std::string file_name(Text text) {
  // An option in a file's place means that the name was left out.
  if (text.empty() || text.front() == '-') throw Unexpected("a file's name");
  return text;
}

}  // namespace convert
}  // namespace tandem
