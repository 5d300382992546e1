#include "cli/turns/process_pair.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/shell_words.hpp"

namespace ferry {
namespace {

/// Short beside the spells in which a machine is slow, and long beside handing the turn over.
constexpr Seconds turn_time{0.001};
/// The sides take turns for as long as starting, setting up and checking take, which is the best use of the time. Their
/// luck with memory stays for the whole visit, and that with their threads' places for some tenths of a second.
constexpr Seconds starting_time{0.15};
/// An idle GPU raises its clocks in this time.
constexpr Seconds warm_up_time{0.005};

}  // namespace

ProcessPair::ProcessPair(BothSides<SideCommand> const& commands, std::size_t leader, Seconds timeout,
                         Heartbeat& heartbeat)
    : order_{leader, 1 - leader} {
  for (auto const side : order_) processes_.at(side).emplace(commands.at(side), timeout, heartbeat);
}

Message ProcessPair::await(std::size_t side, std::initializer_list<Verb> verbs) {
  awaited_ = side;
  return processes_.at(side)->await(verbs);
}

void ProcessPair::await_greetings() {
  for (auto const side : order_) await(side, {Verb::hello});
}

BothSides<Report> ProcessPair::plan(Arguments const& flags) {
  for (auto const side : order_) processes_.at(side)->tell({Verb::flags, shell_words(flags)});
  // Where both lack a device, B's message is the one to give.
  auto of_b = await(side_b, {Verb::plan}).report();
  return {await(side_a, {Verb::plan}).report(), std::move(of_b)};
}

std::optional<Message> ProcessPair::ask(std::size_t side, Message const& question, Verb answer) {
  processes_.at(side)->tell(question);
  auto message = await(side, {answer, Verb::result});
  is_open_.at(side) = message.verb != Verb::result;
  if (is_open_.at(side)) return message;
  visits_.at(side).result = message.report().results.at(0);
  return std::nullopt;
}

std::optional<TurnTime> ProcessPair::take_turn(std::size_t side, Turn turn) {
  auto const answer = ask(side, {Verb::sample, fmt::format("{} {}", turn.warmups, turn.samples)}, Verb::took);
  if (!answer) return std::nullopt;
  auto const times = answer->numbers(2);
  return TurnTime{Nanoseconds(times[0]), Nanoseconds(times[1])};
}

std::optional<Seconds> ProcessPair::warm_up() {
  Seconds longest{};
  for (auto const side : order_) {
    Seconds shortest = Seconds::max();
    auto const end = steady_now() + warm_up_time;
    for (std::uint64_t samples = 1; samples == 1 || steady_now() < end; samples *= 2) {
      auto const start = steady_now();
      if (!take_turn(side, {samples - 1, 1})) return std::nullopt;
      shortest = std::min(shortest, Seconds(steady_now() - start) / static_cast<double>(samples));
    }
    longest = std::max(longest, shortest);
  }
  return longest;
}

/// In a round, each side has one turn after the other's and one after its own, and a steady drift cancels out.
void ProcessPair::take_rounds(Seconds sample_time, Seconds length) {
  // After the other side's turn, caches are cold and threads asleep. That is nothing to a long sample.
  Turn const turn{.warmups = sample_time < turn_time ? 1U : 0U,
                  .samples = std::max<std::uint64_t>(1, static_cast<std::uint64_t>(turn_time / sample_time))};
  auto const end = steady_now() + std::max(starting_time, length);
  do {
    for (auto const side : {order_[0], order_[1], order_[1], order_[0]}) {
      auto const time = take_turn(side, turn);
      if (!time) return;
      visits_.at(side).turns.push_back(*time);
    }
  } while (steady_now() < end);
}

BothSides<Visit> ProcessPair::visit(Places const& places, Seconds& overhead) {
  auto const start = steady_now();
  visits_ = {};
  // One at a time, since a case may tune itself as it is set up.
  for (auto const side : order_) {
    if (auto const place = places.at(side)) ask(side, {Verb::open, std::to_string(*place)}, Verb::ready);
  }
  auto const sample_time = is_open_[side_a] && is_open_[side_b] ? warm_up() : std::nullopt;
  auto const turns_began = steady_now();
  if (sample_time) take_rounds(*sample_time, overhead);
  auto const turns_ended = steady_now();
  for (auto const side : order_) {
    if (is_open_.at(side)) processes_.at(side)->tell({Verb::close});
  }
  for (auto const side : order_) {
    if (std::exchange(is_open_.at(side), false))
      visits_.at(side).result = await(side, {Verb::result}).report().results.at(0);
  }
  overhead = (turns_began - start) + (steady_now() - turns_ended);
  return std::move(visits_);
}

void ProcessPair::end() {
  for (auto const side : order_) processes_.at(side)->dismiss();
  for (auto const side : {side_b, side_a}) {
    awaited_ = side;
    processes_.at(side)->await_end();
  }
}

}  // namespace ferry
