// The watchdog's verdicts on three ranks, each of which works, waits or is away.
#include "app/watchdog.hpp"

#include <thread>

#include "engine/event.hpp"
#include "grid/communicator.hpp"
#include "support/catch.hpp"

namespace tandem::testing {
namespace {

enum class Role { Works, Waits, Away };

constexpr double kTimeout = 2;

// Plays until some rank has a verdict or `seconds` are over, and gives all ranks' verdicts.
std::vector<std::string> verdicts(const std::vector<Role>& roles, double seconds, double quiet_seconds = 0) {
  const Communicator world(MPI_COMM_WORLD);
  const Communicator calls = world.duplicate();
  const Role role = roles.at(world.rank());
  std::string verdict;
  const auto judge = [&](const Stall& stall) { verdict = describe_stall(stall, {"a", "b", "b"}); };
  Watchdog watchdog(calls.handle(), kTimeout, judge, [] {});
  watchdog.enter("the test", quiet_seconds);
  for (const double end = now() + seconds;
       world.reduce(!verdict.empty() || now() > end, Reduction::Max) == 0;) {
    if (role != Role::Away) watchdog.poll(role == Role::Works);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  // Calls that were never read must not reach the next communicator.
  for (const double end = now() + 0.2; now() < end; std::this_thread::yield()) watchdog.poll(true);
  std::vector<std::string> all = world.gather(verdict, std::nullopt);
  std::erase(all, "");
  return all;
}

void require_one_verdict(const std::vector<Role>& roles, const std::string& words) {
  const std::vector<std::string> all = verdicts(roles, 120);
  REQUIRE(all.size() == 1);
  INFO(all.front());
  CHECK(all.front().contains(words));
}

}  // namespace

TEST_CASE("One rank's work keeps the job alive, however long the others wait") {
  CHECK(verdicts({Role::Waits, Role::Waits, Role::Works}, 2 * kTimeout).empty());
}

TEST_CASE("A phase that is expected to be quiet gets its time") {
  CHECK(verdicts({Role::Waits, Role::Away, Role::Waits}, 1.5 * kTimeout, 1000).empty());
}

TEST_CASE("The lowest rank that is alive names the silent ones") {
  require_one_verdict({Role::Waits, Role::Away, Role::Waits}, ": rank 1 on b did not answer rank 0 on a");
  require_one_verdict({Role::Away, Role::Waits, Role::Waits}, ": rank 0 on a did not answer rank 1 on b");
}

TEST_CASE("Ranks that all wait for each other are a stall too") {
  require_one_verdict({Role::Waits, Role::Waits, Role::Waits}, ": every rank answers rank 0 on a");
}

TEST_CASE("Silent ranks are listed by host, or by number before the hosts are known") {
  const Stall stall{.phase = "the check", .seconds = 5, .caller = 0, .silent = {1, 2, 3}};
  CHECK(describe_stall(stall, {"a", "a", "b", "b"}).find("rank 1 on a and ranks 2-3 on b did") !=
        std::string::npos);
  CHECK(describe_stall(stall, {}).find("ranks 1-3 did not answer rank 0 (") != std::string::npos);
}

TEST_CASE("A stall says so if its phase got longer than the timeout") {
  CHECK(describe_stall({}, {}).ends_with("(--stall-timeout sets the time)"));
  CHECK(describe_stall({.was_extended = true}, {}).contains("this phase's least limit"));
}

}  // namespace tandem::testing
