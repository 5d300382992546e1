#pragma once

#include <array>

#include "cli/turns/side_process.hpp"
#include "cli/turns/side_record.hpp"

namespace ferry {

/// A's, and then B's.
template <typename T>
using BothSides = std::array<T, 2>;
inline constexpr std::size_t side_a = 0;
inline constexpr std::size_t side_b = 1;

/// A point's place in each side's plan. One side may lack it.
using Places = BothSides<std::optional<std::size_t>>;

/// A new process of each side. Each call but the constructor may throw SideLost.
class ProcessPair {
 public:
  /// `leader` starts first, and has the first turn.
  ProcessPair(BothSides<SideCommand> const& commands, std::size_t leader, Seconds timeout, Heartbeat& heartbeat);

  void await_greetings();
  BothSides<Report> plan(Arguments const& flags);
  /// Sets the point up on both sides, lets them take turns, and has them check their data. `overhead` is what all but
  /// the turns took in the point's last visit, and is brought up to date.
  BothSides<Visit> visit(Places const& places, Seconds& overhead);
  void end();

  /// The one that was last waited for, and so the one that a SideLost is about.
  [[nodiscard]] std::size_t awaited_side() const { return awaited_; }

 private:
  struct Turn {
    std::uint64_t warmups;
    std::uint64_t samples;
  };

  Message await(std::size_t side, std::initializer_list<Verb> verbs);
  /// Nothing if the answer was the point's result, which ends that side's visit.
  std::optional<Message> ask(std::size_t side, Message const& question, Verb answer);
  std::optional<TurnTime> take_turn(std::size_t side, Turn turn);
  /// The longer of the two sides' times for a sample, with all that goes around it.
  std::optional<Seconds> warm_up();
  void take_rounds(Seconds sample_time, Seconds length);

  BothSides<std::size_t> order_;
  BothSides<std::optional<SideProcess>> processes_;
  std::size_t awaited_ = side_a;

  // Of the current point.
  BothSides<bool> is_open_{};
  BothSides<Visit> visits_{};
};

}  // namespace ferry
