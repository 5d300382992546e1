#include "base/workers.hpp"

#include <algorithm>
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

void Workers::run(unsigned count, std::function<void(unsigned)> const& job) {
  if (count <= 1) return job(0);
  while (threads_.size() + 1 < count) {
    threads_.emplace_back(&Workers::serve, this, static_cast<unsigned>(threads_.size() + 1), round_.load());
  }
  job_ = &job;
  busy_ = count - 1;
  round_ = next_round(round_, count);
  round_.notify_all();

  attempt(0);
  for (auto busy = busy_.load(); busy != 0; busy = busy_.load()) busy_.wait(busy);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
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

void Workers::serve(unsigned index, std::uint32_t seen) {
  while (true) {
    round_.wait(seen);
    seen = round_;
    auto const count = seen & count_mask;
    if (count == stop) return;
    if (index >= count) continue;
    attempt(index);
    if (--busy_ == 0) busy_.notify_one();

    auto const bedtime = steady_now() + linger_;
    for (Spin spin; round_ == seen && steady_now() < bedtime;) spin.pause();
  }
}

void Workers::attempt(unsigned index) {
  try {
    (*job_)(index);
  } catch (...) {
    std::scoped_lock const lock(error_mutex_);
    if (!error_) error_ = std::current_exception();
  }
}

}  // namespace ferry
