#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

// For programs that know nothing of Ferry, and make known copies for `ferry trace` and `ferry boost`.

namespace scenes {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;

using Bytes = std::vector<unsigned char>;
using Numbers = std::vector<std::size_t>;
using Scene = std::function<void(Numbers const& arguments)>;

inline void require(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "the check at line %d failed\n", line);
  std::exit(9);
}

/// It doesn't repeat at any power of two.
inline Bytes pattern(std::size_t size, std::size_t seed) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<unsigned char>(i % 251 + i / 65521 + seed);
  return bytes;
}

/// What a call did, for holding a run under Ferry against one without.
inline void say(char const* what, long long value) {
  std::printf("%s %lld\n", what, value);
  std::fflush(stdout);
}

/// Prints the median in nanoseconds, for a benchmark.
inline void say_time_of(std::size_t calls, std::function<void()> const& copy) {
  std::vector<std::chrono::nanoseconds> times;
  for (std::size_t i = 0; i < calls; ++i) {
    auto const start = std::chrono::steady_clock::now();
    copy();
    times.push_back(std::chrono::steady_clock::now() - start);
  }
  std::ranges::sort(times);
  say("median", times.at(calls / 2).count());
}

/// Runs the scene that the first argument names. The others are numbers.
inline int play(int argc, char** argv, std::map<std::string, Scene> const& all) {
  if (argc < 2 || !all.contains(argv[1])) return 2;
  Numbers arguments;
  for (int i = 2; i < argc; ++i) arguments.push_back(std::stoull(argv[i]));
  all.at(argv[1])(arguments);
  return 0;
}

}  // namespace scenes
