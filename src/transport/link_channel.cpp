#include "transport/link_channel.hpp"

#include <algorithm>
#include <thread>

namespace tandem {
namespace {

// Well below the number at which a launch would block, and this rank stop voting.
constexpr Index kMostUnfinished = 64;

bool is_on_device(const Message& message) { return message.values.space == Space::Device; }

}  // namespace

LinkChannel::LinkChannel(Scheduler& scheduler, Communicator line, const Staging& staging,
                         const MpiOptions& options, bool urgent, std::unique_ptr<DeviceLink> link,
                         LaunchOrder& order)
    : MpiChannel(scheduler, std::move(line), staging, options, urgent),
      link_(std::move(link)),
      order_(order) {}

void LinkChannel::send(const Message& out) {
  if (!is_on_device(out) || out.values.empty()) return MpiChannel::send(out);
  transfer(out.peer, launches_of({{.out = out}}));
}

void LinkChannel::receive(const Message& in) {
  if (!is_on_device(in) || in.values.empty()) return MpiChannel::receive(in);
  transfer(in.peer, launches_of({{.in = in}}));
}

void LinkChannel::exchange(const std::vector<Shift>& rounds) {
  const auto on_device = [](const Shift& shift) { return is_on_device(shift.out) || is_on_device(shift.in); };
  if (std::ranges::none_of(rounds, on_device)) return MpiChannel::exchange(rounds);
  transfer(std::nullopt, launches_of(rounds));
}

void LinkChannel::broadcast(View values, int root) {
  if (values.space == Space::Host || values.empty()) return MpiChannel::broadcast(values, root);
  transfer(std::nullopt, {[this, values, root] { link_->launch_broadcast(values, root); }});
}

LinkChannel::Launches LinkChannel::launches_of(const std::vector<Shift>& rounds) const {
  Launches launches;
  for (const Shift& shift : rounds) {
    if (!shift.empty()) launches.emplace_back([this, shift] { link_->launch_shift(shift); });
  }
  return launches;
}

void LinkChannel::transfer(std::optional<int> partner, Launches launches) {
  add([this, partner, launches = std::move(launches),
       entry = static_cast<LaunchOrder::Entry*>(nullptr)]() mutable {
    if (entry == nullptr) entry = &order_.enter(communicator(), partner);
    order_.advance();
    if (!order_.is_next(*entry))
      return entry->stage == LaunchOrder::Stage::Gathering ? waiting() : Poll::Imminent;
    launch_together(*entry, launches);
    return Poll::Done;
  });
  add([this] { return link_->unfinished() == 0 ? Poll::Done : waiting(); });
}

// The one operation that keeps the driver. The peers are ready, so it lasts until they next look.
void LinkChannel::launch_together(LaunchOrder::Entry& entry, const Launches& launches) {
  for (auto next = launches.begin();;) {
    const auto first = next;
    while (link_->unfinished() < kMostUnfinished && next != launches.end()) (*next++)();
    if (next == launches.end() && order_.all_have_launched(entry)) return;
    order_.advance();
    scheduler().report(next != first);
    std::this_thread::yield();
  }
}

}  // namespace tandem
