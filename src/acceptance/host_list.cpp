#include "acceptance/host_list.hpp"

#include <fmt/core.h>

#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "machine/text.hpp"

namespace tandem::acceptance {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kLongestName = 255;

[[noreturn]] void refuse(std::string_view why) {
  throw InputError(fmt::format("the list of hosts {}; write it as in login,node[01-16,20]", why));
}

void require_room(Index count) {
  if (count > kMaxHosts) refuse(fmt::format("has more than {} names", kMaxHosts));
}

Index number(const std::string& digits) {
  const auto value = parse_integer(digits);
  if (!value || digits.front() == '+' || digits.size() > 18)
    refuse("has something other than numbers in brackets");
  return *value;
}

// What stands between brackets. A range's numbers are as wide as its first.
Names numbers(std::string_view ranges) {
  Names all;
  for (const std::string& range : machine::split(ranges, ',')) {
    const Names ends = machine::split(range, '-');
    const Index first = number(ends.front());
    const Index last = number(ends.back());
    if (ends.size() > 2 || last < first) refuse("has a range that does not go from low to high");
    require_room(std::ssize(all) + last - first + 1);
    for (Index i = first; i <= last; ++i) all.push_back(fmt::format("{:0{}}", i, ends.front().size()));
  }
  return all;
}

Names combine(const Names& heads, const Names& tails) {
  require_room(std::ssize(heads) * std::ssize(tails));
  Names names;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) {
      if (names.emplace_back(head + tail).size() > kLongestName) refuse("has a name that is too long");
    }
  }
  return names;
}

// Takes one entry off `list`, and leaves the comma after it.
Names take_entry(std::string_view& list) {
  Names names{""};
  while (!list.empty() && list.front() != ',') {
    const bool bracket = list.front() == '[';
    const std::size_t end = bracket ? list.find(']') : std::min(list.find_first_of(",[]"), list.size());
    if (end == 0 || end == std::string_view::npos) refuse("has an unmatched bracket");
    names =
        combine(names, bracket ? numbers(list.substr(1, end - 1)) : Names{std::string(list.substr(0, end))});
    list.remove_prefix(bracket ? end + 1 : end);
  }
  if (names.front().empty()) refuse("has an empty name");
  return names;
}

}  // namespace

Names expand_hosts(std::string_view list) {
  if (list.find_first_of(" \t\r\n") != std::string_view::npos) refuse("has blanks");
  Names hosts;
  for (;; list.remove_prefix(1)) {
    const Names names = take_entry(list);
    require_room(std::ssize(hosts) + std::ssize(names));
    hosts.insert(hosts.end(), names.begin(), names.end());
    if (list.empty()) return hosts;
  }
}

}  // namespace tandem::acceptance
