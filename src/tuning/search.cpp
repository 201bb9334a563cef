#include "tuning/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tandem::tuning {
namespace {

constexpr int kMostRaces = 6;
constexpr double kPartForARace = 0.6;         // of the time left, if more races may follow
constexpr double kPartForAFirstRound = 0.45;  // of a race's time
constexpr int kMostFinals = 4;                // rounds of one challenger against the leader
constexpr double kCostMargin = 1.2;

constexpr double kLeastPromise = 0.9;  // of the leader's; the model's error is well below the rest
constexpr double kLeastNoise = 0.002;
constexpr double kUnknownNoise = 0.05;
// No smaller difference is decided by one round.
constexpr double kSafeDistance = 0.02;
// If the leader's two trials differ by more, something held up the worse one, and it would flatter the field.
constexpr double kMostDrift = 0.04;
// In standard deviations of the other rounds.
constexpr double kOutlier = 4;

// Halving leaves one of `count` after this many rounds, and the last is the final.
int rounds_for(std::size_t count) { return static_cast<int>(std::bit_width(count)); }

}  // namespace

Search::Search(Trials& trials, const Objective& objective)
    : trials_(trials), objective_(objective), axes_(trials.axes()), leader_(axes_.size()) {
  entries_[leader_];
}

void Search::run() {
  // Until something has been timed, the costs by which races are planned may be far off.
  if (kCostMargin * trials_.cost(leader_, 0) <= trials_.seconds_left()) leader_logs_ = time(leader_, 0);
  for (int number = 0; number < kMostRaces; ++number) {
    Field field = combinations();
    for (const Choice& choice : neighbours(false)) {
      if (!std::ranges::contains(field, choice)) field.push_back(choice);
    }
    if (field.empty()) break;
    // Where time is short it goes to one race, which can then confirm what it finds.
    const double left = trials_.seconds_left();
    const bool is_short =
        affordable(field, kPartForARace * left).size() < std::min<std::size_t>(field.size(), 4);
    race(field, is_short ? left : kPartForARace * left);
  }
  // Even with no rival, the leader's rate and power are worth knowing.
  if (entries_.size() > 1) return;
  int level = trials_.top_level();
  while (level > 0 && round_cost({}, level) > kPartForARace * trials_.seconds_left()) --level;
  play_round({}, level);
}

// The untimed choices that differ from the leader on one axis: each axis's most promising, then each one's
// second, and so on.
Search::Field Search::neighbours(bool ruled_out) const {
  const double least = kLeastPromise * trials_.promise(leader_).value();
  std::multimap<int, Choice> by_turn;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    std::multimap<double, Choice, std::greater<>> by_promise;
    Choice choice = leader_;
    for (choice[axis] = 0; choice[axis] < axes_[axis]; ++choice[axis]) {
      const auto promise = entries_.contains(choice) ? std::nullopt : trials_.promise(choice);
      if (promise && (*promise < least) == ruled_out) by_promise.emplace(*promise, choice);
    }
    int turn = 0;
    for (const auto& [promise, variant] : by_promise) by_turn.emplace(turn++, variant);
  }
  Field field;
  for (const auto& [turn, choice] : by_turn) field.push_back(choice);
  return field;
}

// The leader with the best change that another choice has, with the best two, and so on.
Search::Field Search::combinations() const {
  Field others;
  const Choice start(axes_.size());
  for (const auto& [choice, entry] : entries_) {
    if (choice != leader_ && !entry.failed && is_better(choice, start)) others.push_back(choice);
  }
  std::ranges::stable_sort(others, [&](const Choice& a, const Choice& b) { return is_better(a, b); });
  Field field;
  Choice merged = leader_;
  for (const Choice& other : others) {
    Choice next = merged;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (next[axis] == 0) next[axis] = other[axis];
    }
    if (next == merged || !trials_.promise(next)) continue;
    merged = next;
    if (!entries_.contains(merged)) field.push_back(merged);
  }
  return field;
}

bool Search::has_just_timed_leader(int level) const {
  return latest_ && latest_->choice == leader_ && latest_->level == level;
}

double Search::opening_cost(int level) const {
  return has_just_timed_leader(level) ? 0 : trials_.cost(leader_, level);
}

double Search::round_cost(const Field& field, int level) const {
  double seconds = opening_cost(level) + trials_.cost(leader_, level);
  for (const Choice& choice : field) seconds += trials_.cost(choice, level);
  return seconds;
}

Search::Field Search::affordable(const Field& field, double seconds) const {
  Field taken;
  double cost = round_cost({}, 0);
  for (const Choice& choice : field) {
    cost += trials_.cost(choice, 0);
    if (cost > (taken.empty() ? 1 / kCostMargin : kPartForAFirstRound) * seconds) break;
    taken.push_back(choice);
  }
  return taken;
}

void Search::race(Field field, double seconds) {
  const double left_at_end = trials_.seconds_left() - seconds;
  field = affordable(field, seconds);
  for (int finals = 0; !field.empty() && finals < kMostFinals;) {
    // A final may overdraw the race's time: without a sound one, the rounds before were in vain.
    const bool is_final = field.size() == 1 && entries_.contains(field.front());
    const double left = trials_.seconds_left();
    const double allowed = is_final ? std::max(left - left_at_end, kPartForARace * left) / kCostMargin
                                    : (left - left_at_end) / std::max(rounds_for(field.size()), 2);
    int level = trials_.top_level();
    while (level > 0 && round_cost(field, level) > allowed) --level;
    // Repeating a level does nothing for its bias.
    if (is_final && level <= entries_.at(field.front()).level && level < trials_.top_level() &&
        kCostMargin * round_cost(field, level + 1) <= left)
      ++level;
    if (field.size() == 1) ++finals;

    Field ranked = play_round(field, level);
    if (ranked.empty()) return;
    std::ranges::stable_sort(ranked, [&](const Choice& a, const Choice& b) { return is_better(a, b); });
    const Choice best = ranked.front();
    field = survivors(ranked, level);
    const bool is_last = field.size() <= 1 || round_cost(field, 0) > trials_.seconds_left();
    if (is_last && beats_leader(best)) return promote(best);
    // A setting that is behind is a worse bet than one that has had no trial.
    if (!is_better(best, leader_) && (ranked.size() == 1 || untried() > 0)) return;
  }
}

// The leader opens and closes each round, which cancels a steady drift and shows the noise. One trial
// may close a round and open the next.
Search::Field Search::play_round(const Field& field, int level) {
  const double weight = trials_.cost(leader_, level);
  const auto has_time_for = [&](double cost) { return kCostMargin * cost <= trials_.seconds_left(); };
  if (!has_time_for(opening_cost(level) + (field.empty() ? 0 : trials_.cost(field.front(), level))))
    return {};
  const std::optional<Logs> opening = has_just_timed_leader(level) ? latest_->logs : time(leader_, level);
  if (!opening) return {};
  if (!leader_logs_) leader_logs_ = opening;

  std::vector<std::pair<Choice, Logs>> timed;
  for (const Choice& choice : field) {
    if (!has_time_for(trials_.cost(choice, level))) break;
    if (const auto logs = time(choice, level)) timed.emplace_back(choice, *logs);
  }
  const auto closing = has_time_for(trials_.cost(leader_, level)) ? time(leader_, level) : std::nullopt;
  Logs base = *opening;
  if (closing) {
    const double change = merit(*closing) - merit(base);
    variances_.push_back(change * change / 2);
    if (std::abs(change) < kMostDrift) {
      base = {(base.rate + closing->rate) / 2, (base.power + closing->power) / 2};
    } else if (change > 0) {
      base = *closing;
    }
  }
  if (level >= leader_level_) {
    leader_logs_ = base;
    leader_level_ = level;
  }

  Field played;
  for (const auto& [choice, logs] : timed) {
    Entry& entry = entries_.at(choice);
    entry.weights += weight;
    entry.squared_weights += weight * weight;
    ++entry.rounds;
    const double part = weight / entry.weights;
    entry.gain.rate += part * (logs.rate - base.rate - entry.gain.rate);
    entry.gain.power += part * (logs.power - base.power - entry.gain.power);
    played.push_back(choice);
  }
  return played;
}

std::optional<Search::Logs> Search::time(const Choice& choice, int level) {
  const std::optional<Sample> sample = trials_.run(choice, level);
  Entry& entry = entries_[choice];
  entry.failed = !sample;
  if (!sample) return std::nullopt;
  ++entry.trials;
  entry.level = std::max(entry.level, level);
  entry.most_watts = std::max(entry.most_watts, sample->watts);
  latest_ = {choice,
             level,
             {std::log(sample->gflops), objective_.needs_power() ? std::log(sample->watts.value()) : 0}};
  return latest_->logs;
}

// The better half, less those that are clearly behind. Where whole runs are affordable, so is more patience.
Search::Field Search::survivors(const Field& ranked, int level) const {
  const std::size_t room =
      std::max<std::size_t>(1, ranked.size() * (level == trials_.top_level() ? 3 : 2) / 4);
  const Choice& front = is_better(ranked.front(), leader_) ? ranked.front() : leader_;
  Field field;
  for (const Choice& choice : ranked) {
    const bool is_behind = is_over_limit(choice) ? choice != front
                                                 : merit_of(front) - merit_of(choice) >
                                                       std::max(kSafeDistance, doubt_of(choice));
    if (!is_behind && field.size() < room) field.push_back(choice);
  }
  return field;
}

void Search::promote(const Choice& choice) {
  const Logs shift = entries_.at(choice).gain;
  for (auto& [other, entry] : entries_) {
    entry.gain = {entry.gain.rate - shift.rate, entry.gain.power - shift.power};
  }
  Logs& logs = leader_logs_.value();
  logs = {logs.rate + shift.rate, logs.power + shift.power};
  entries_.at(leader_).rounds = entries_.at(choice).rounds;
  leader_ = choice;
}

double Search::merit(const Logs& logs) const { return logs.rate - (objective_.efficiency ? logs.power : 0); }

bool Search::is_over_limit(const Choice& choice) const {
  return objective_.max_watts && entries_.at(choice).most_watts > objective_.max_watts;
}

// Above the limit only less power counts, which leads the search towards it.
bool Search::is_better(const Choice& first, const Choice& second) const {
  if (is_over_limit(first) != is_over_limit(second)) return is_over_limit(second);
  if (is_over_limit(first)) return entries_.at(first).most_watts < entries_.at(second).most_watts;
  return merit_of(first) > merit_of(second);
}

// By how much its gain may be off: some two standard errors, more while the noise is hardly known,
// and what is peculiar to its level.
double Search::doubt_of(const Choice& choice) const {
  const Entry& entry = entries_.at(choice);
  // Its own trial, and the mean of the leader's two, which it may share with the rounds beside it.
  const double variance_per_round = 2 - 0.5 / std::max(1, entry.rounds);
  const double errors = 1.5 + 2.0 / std::max(1.0, static_cast<double>(variances_.size()));
  return errors * std::max(kLeastNoise, noise().value_or(kUnknownNoise)) *
             std::sqrt(variance_per_round * entry.squared_weights) / entry.weights +
         trials_.bias(choice, leader_, entry.level);
}

bool Search::beats_leader(const Choice& choice) const {
  if (is_over_limit(leader_) || is_over_limit(choice)) return is_better(choice, leader_);
  // The best of one round is as often the luckiest.
  const double doubt = doubt_of(choice);
  return merit_of(choice) > (entries_.at(choice).rounds > 1 ? doubt : 2 * std::max(doubt, kSafeDistance));
}

std::optional<double> Search::noise() const {
  if (variances_.empty()) return std::nullopt;
  const auto count = static_cast<double>(variances_.size());
  const double sum = std::ranges::fold_left(variances_, 0.0, std::plus());
  // One disturbed trial must not hide every gain for the rest of the search.
  const double worst = std::ranges::max(variances_);
  const double of_others = count > 2 ? (sum - worst) / (count - 1) : worst;
  return std::sqrt(worst > kOutlier * kOutlier * of_others ? of_others : sum / count);
}

int Search::untried() const { return static_cast<int>(neighbours(false).size()); }

std::vector<Standing> Search::standings() const {
  Field order;
  for (const auto& [choice, entry] : entries_) {
    if (choice != leader_ && entry.rounds > 0 && !entry.failed) order.push_back(choice);
  }
  std::ranges::stable_sort(order, [&](const Choice& a, const Choice& b) { return is_better(a, b); });
  // The leader may pass the limit late, as the machine warms, when those within it have left the race.
  const auto is_over = [&](const Choice& choice) { return is_over_limit(choice); };
  order.insert(is_over(leader_) ? std::ranges::find_if(order, is_over) : order.begin(), leader_);

  const double promised = trials_.promise(leader_).value();
  const Logs base = leader_logs_.value_or(Logs{std::log(promised)});
  std::vector<Standing> standings;
  for (const Choice& choice : order) {
    const Entry& entry = entries_.at(choice);
    standings.push_back({choice, std::exp(base.rate + entry.gain.rate), entry.most_watts,
                         is_over_limit(choice), entry.trials, entry.level});
    if (objective_.efficiency && !objective_.max_watts && entry.most_watts)
      standings.back().watts = std::exp(base.power + entry.gain.power);
  }
  for (const Choice& choice : neighbours(true))
    standings.push_back({choice, std::exp(base.rate) * trials_.promise(choice).value() / promised});
  std::stable_sort(standings.begin() + std::ssize(order), standings.end(),
                   [](const Standing& a, const Standing& b) { return a.gflops > b.gflops; });
  return standings;
}

}  // namespace tandem::tuning
