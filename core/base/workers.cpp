#include "base/workers.hpp"

#include <algorithm>
#include <latch>
#include <sched.h>
#include <utility>

#include "base/clock.hpp"
#include "base/spin.hpp"

namespace ferry {
namespace {

constexpr std::uint32_t count_mask = 0xFFFF;
constexpr std::uint32_t stop = count_mask;

std::uint32_t next_round(std::uint32_t round, std::uint32_t count) { return ((round | count_mask) + 1) | count; }

}  // namespace

Workers::~Workers() {
  round_ = next_round(round_, stop);
  round_.notify_all();
}

void Workers::run_with_help(unsigned count, std::function<void()> const& lead, Help const& help) {
  if (count <= 1) return lead();
  while (threads_.size() + 1 < count) {
    threads_.emplace_back(&Workers::serve, this, static_cast<unsigned>(threads_.size() + 1), round_.load());
  }
  help_ = &help;
  leaders_cpu_ = sched_getcpu();
  open_round_ = next_round(round_, count);
  round_ = open_round_.load();
  round_.notify_all();

  try {
    lead();
  } catch (...) {
    note_error();
  }
  open_round_ = 0;
  // If this thread slept, a spinning one of another pool could take its CPU.
  for (Spin spin; busy_ != 0 && !spin.would_yield();) spin.pause();
  for (auto busy = busy_.load(); busy != 0; busy = busy_.load()) busy_.wait(busy);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Workers::run(unsigned count, std::function<void(unsigned)> const& job) {
  if (count <= 1) return job(0);
  std::latch started(count - 1);
  auto const lead = [&] {
    try {
      job(0);
    } catch (...) {
      note_error();
    }
    started.wait();
  };
  run_with_help(count, lead, [&](unsigned thread) {
    started.count_down();
    job(thread);
    return Helped::enough;
  });
}

void Workers::for_each(unsigned count, std::uint64_t items, std::function<void(std::uint64_t)> const& job) {
  std::atomic<std::uint64_t> next = 0;
  run(static_cast<unsigned>(std::min<std::uint64_t>(count, items)), [&](unsigned) {
    try {
      for (auto item = next++; item < items; item = next++) job(item);
    } catch (...) {
      next = items;
      throw;
    }
  });
}

bool Workers::is_in_leaders_way() const { return sched_getcpu() == leaders_cpu_; }

void Workers::serve(unsigned index, std::uint32_t seen) {
  while (true) {
    round_.wait(seen);
    seen = round_;
    auto const count = seen & count_mask;
    if (count == stop) return;
    if (index >= count) continue;
    help_in(seen, index);

    if (is_in_leaders_way()) continue;
    auto const bedtime = steady_now() + linger_;
    for (Spin spin; round_ == seen && steady_now() < bedtime;) spin.pause();
  }
}

void Workers::help_in(std::uint32_t round, unsigned index) {
  constexpr unsigned yields_before_naps = 16;
  unsigned idle_turns = 0;
  for (auto helped = Helped::some; helped != Helped::enough && open_round_ == round;) {
    helped = Helped::enough;
    ++busy_;
    try {
      // Asked again, since the leader waits only for those that it sees as busy once it has closed the round.
      if (open_round_ == round) helped = (*help_)(index);
    } catch (...) {
      note_error();
    }
    if (--busy_ == 0) busy_.notify_one();

    idle_turns = helped == Helped::none ? idle_turns + 1 : 0;
    if (idle_turns == 0) continue;
    // Linux may give the CPU straight back to a thread that only yields.
    idle_turns < yields_before_naps && !is_in_leaders_way() ? std::this_thread::yield() : Spin::nap();
  }
}

void Workers::note_error() {
  std::scoped_lock const lock(error_mutex_);
  if (!error_) error_ = std::current_exception();
}

}  // namespace ferry
