#include "machine/agreement.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "machine/site.hpp"
#include "machine/text.hpp"

namespace tandem::machine {
namespace {

struct Notice {
  std::string text;
  std::string first_host;
  std::set<std::string> nodes;
};

// Each report has the lines node, host, notice, notice, ...
std::vector<Notice> distinct_notices(const std::vector<std::string>& reports) {
  std::vector<Notice> notices;
  for (const auto& report : reports) {
    const auto lines = split(report, '\n');
    for (std::size_t line = 2; line < lines.size(); ++line) {
      auto known = std::find_if(notices.begin(), notices.end(),
                                [&](const Notice& notice) { return notice.text == lines[line]; });
      if (known == notices.end()) known = notices.insert(known, {lines[line], lines[1], {}});
      known->nodes.insert(lines[0]);
    }
  }
  return notices;
}

}  // namespace

std::string host_name() {
  utsname names{};
  if (uname(&names) != 0) throw std::system_error(errno, std::generic_category(), "uname");
  return names.nodename;
}

std::string locate(int rank, std::string_view cause) {
  return fmt::format("rank {} on {}: {}", rank, host_name(), cause);
}

void together(const Communicator& world, const std::function<void()>& step) {
  std::string message;
  try {
    step();
  } catch (const std::runtime_error& error) {
    message = locate(world.rank(), error.what());
  }
  message = world.first_text(message);
  if (!message.empty()) throw SiteError(message);
}

std::vector<std::string> merge_notices(const Communicator& world, const std::vector<std::string>& notices,
                                       int node, Index nodes) {
  const auto report =
      notices.empty() ? "" : fmt::format("{}\n{}\n{}", node, host_name(), fmt::join(notices, "\n"));
  std::vector<std::string> merged;
  for (const auto& notice : distinct_notices(world.gather(report, 0))) {
    const Index others = std::ssize(notice.nodes) - 1;
    const auto where = others == 0
                           ? notice.first_host
                           : fmt::format("{} and {}", notice.first_host, counted(others, "other node"));
    merged.push_back(others + 1 == nodes ? notice.text : fmt::format("On {}: {}", where, notice.text));
  }
  const auto lines = world.broadcast(fmt::format("{}", fmt::join(merged, "\n")), 0);
  return lines.empty() ? std::vector<std::string>{} : split(lines, '\n');
}

}  // namespace tandem::machine
