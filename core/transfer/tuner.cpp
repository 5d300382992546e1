#include "transfer/tuner.hpp"

#include <bit>

namespace ferry {
namespace {

using namespace std::chrono_literals;

/// No trial starts once this much is lost, which leaves room under 100 ms for the last.
constexpr auto budget = 60ms;
constexpr Nanoseconds longest_trial = 8ms;
constexpr std::size_t most_contests = 1024;

/// Its first `digits` binary digits.
std::uint64_t roughly(std::uint64_t value, unsigned digits) {
  auto const width = static_cast<unsigned>(std::bit_width(value));
  auto const dropped = width > digits ? width - digits : 0;
  return value >> dropped << dropped;
}

/// Whether the host does the work, and the caller would wait for it in any case.
bool is_hosts_work(Choice usual) { return usual.way == Way::staged; }

/// The link alone needs less to reach its rate than a pipeline does.
std::uint64_t most_trial_bytes(Tuning const& tuning, Choice usual) {
  return is_hosts_work(usual) ? tuning.trial_bytes : tuning.trial_bytes / 4;
}

/// The driver's pageable copy may be ten times slower, and is at its best from a few megabytes.
std::uint64_t trial_bytes(Tuning const& tuning, CopyList const& list, Choice choice, std::uint64_t usual_bytes) {
  bool const may_be_slow = choice.way == Way::driver && list.host_kind() == MemoryKind::pageable;
  return may_be_slow ? std::min(usual_bytes, tuning.trial_bytes / 32) : usual_bytes;
}

/// Whether a trial would be fair, and would not hold the caller up behind its earlier work.
bool is_time_for_trial(Staging& staging, Queue& queue, CopyList const& list, Choice usual) {
  if (!staging.is_quiet()) return false;
  if (!is_hosts_work(usual)) return queue.is_idle();
  return !NewPages(list, staging.tuning().new_pages_from).any();
}

}  // namespace

Tuner::Kind Tuner::kind_of(CopyList const& list, Overlap overlap, std::vector<Choice> const& choices,
                           std::uint64_t size) {
  auto const count = list.pairs().size();
  return {.download = list.is_download(),
          .from_file = list.file() != nullptr,
          .memory = list.host_kind(),
          .overlap = overlap,
          .rough_size = roughly(size, 3),
          .rough_part_size = count == 1 ? 0 : roughly(list.size() / count, 1),
          .choices = choices};
}

Tuner::Turn Tuner::next_turn(Kind const& kind, std::vector<Choice> const& choices,
                             std::function<bool()> const& may_try) {
  std::scoped_lock const lock(mutex_);
  auto const found = contests_.find(kind);
  bool const has_time = report_.time_lost < budget;
  // The first copy of a kind takes the memory and starts the threads, and may be the only one.
  if (found == contests_.end()) {
    if (has_time && contests_.size() < most_contests) {
      contests_.emplace(kind, choices);
      ++report_.kinds;
    }
    return {choices.front()};
  }
  auto& contest = found->second;
  auto const trial = has_time ? contest.next_trial() : std::nullopt;
  if (!trial || !may_try()) return {contest.leader()};
  if (contest.fastest() == 0) return {*trial, &contest};
  return {*trial, &contest, 1 + static_cast<std::uint64_t>(contest.fastest() * longest_trial.count())};
}

Route Tuner::run_trial(Staging& staging, Queue& queue, CopyList const& list, Turn turn) {
  auto const called = now_();
  queue.finish();
  auto const start = now_();
  auto const route = carry_out(staging, queue, list, turn.choice);
  queue.finish();
  auto const end = now_();

  std::scoped_lock const lock(mutex_);
  auto& contest = *turn.trial_for;
  auto const lost_before = contest.time_lost();
  contest.record(turn.choice, list.size(), end - start);
  report_.time_lost += is_hosts_work(contest.usual()) ? contest.time_lost() - lost_before : Nanoseconds(end - called);
  ++report_.trials;
  return route;
}

Route Tuner::copy(Staging& staging, Queue& queue, CopyList const& list, Overlap overlap) {
  auto const& tuning = staging.tuning();
  auto const choices = choices_for(staging, list, overlap);
  // Without the ring the driver would win, and the route would no longer say what is amiss.
  bool const has_a_choice = tuning.self_tuning && choices.size() > 1 && !staging.ring_was_refused();
  if (!has_a_choice) return carry_out(staging, queue, list, choices.front());

  auto const usual_trial = std::min(list.size(), most_trial_bytes(tuning, choices.front()));
  auto const kind = kind_of(list, overlap, choices, usual_trial);
  auto route = Route::plain;
  for (std::uint64_t done = 0; done < list.size();) {
    auto const rest = list.size() - done;
    auto const may_try = [&] {
      return rest >= usual_trial && is_time_for_trial(staging, queue, list, choices.front());
    };
    auto const turn = next_turn(kind, choices, may_try);
    if (turn.trial_for == nullptr && done == 0) return carry_out(staging, queue, list, turn.choice);
    if (turn.trial_for == nullptr)
      return std::max(route, carry_out(staging, queue, list.slice(done, rest), turn.choice));

    auto const size = std::min(trial_bytes(tuning, list, turn.choice, usual_trial), turn.most_bytes);
    auto const slice = list.slice(done, size);
    if (slice.size() != 0) route = std::max(route, run_trial(staging, queue, slice, turn));
    done += size;
  }
  return route;
}

TuningReport Tuner::report() const {
  std::scoped_lock const lock(mutex_);
  return report_;
}

}  // namespace ferry
