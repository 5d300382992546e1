#pragma once

#include <chrono>
#include <thread>

namespace ferry {

/// For a wait that is shorter than a sleep and a wake-up would be. Now and then it offers the CPU to other threads, as
/// the one that is awaited may need it.
class Spin {
 public:
  void pause() {
    if (++turns_ % turns_between_yields == 0) return std::this_thread::yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  /// Whether the next pause would offer the CPU.
  [[nodiscard]] bool would_yield() const { return (turns_ + 1) % turns_between_yields == 0; }

  /// A pause for a wait that may turn out long, and that nobody will wake this thread from.
  void pause_or_nap() { is_long() ? nap() : pause(); }
  static void nap() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

  /// Whether it has gone on for so long, some tenths of a millisecond, that sleeping would be no loss.
  [[nodiscard]] bool is_long() const { return turns_ >= 16 * 1024; }

 private:
  static constexpr unsigned turns_between_yields = 1024;

  unsigned turns_ = 0;
};

}  // namespace ferry
