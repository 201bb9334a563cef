// The one place where text from a file or a command line is made harmless.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace tandem::report {

/// Valid UTF-8 with no control character but tab and newline. What is neither becomes U+FFFD, and a
/// carriage return before a newline is dropped.
std::string printable(std::string_view text);

/// At most `bytes` of `text`, in whole characters, and an ellipsis if there was more.
std::string shortened(std::string_view text, std::size_t bytes);

/// For an element's content or a quoted attribute.
std::string html_text(std::string_view text);

/// One field of RFC 4180, which a spreadsheet does not take for a formula, a number or a date.
std::string csv_text(std::string_view text);

/// HTML or SVG under construction. Tags can only come from patterns known at compile time, and every
/// value but a number is escaped, so no caller can forget to.
class Markup {
  template <class Value>
  using Safe = std::conditional_t<std::is_arithmetic_v<Value>, Value, std::string>;

 public:
  template <class... Values>
  void add(fmt::format_string<Safe<Values>...> pattern, const Values&... values) {
    text_ += fmt::format(pattern, safe(values)...);
  }

  void add_markup(const Markup& other) { text_ += other.text_; }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  template <class Value>
  static Safe<Value> safe(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      return html_text(value);
    }
  }

  std::string text_;
};

}  // namespace tandem::report
