#include "base/streaming.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ferry {

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

constexpr std::size_t line = 64;

#ifdef __x86_64__
constexpr std::size_t page = 4096;
constexpr std::size_t stride = 4 * page;

// The CPU's prefetcher stops at the end of a page, so one thread reads faster from four pages in turn than from one.

[[gnu::target("avx512f")]] void stream_avx512(std::byte* target, std::byte const* source) {
  for (std::size_t start = 0; start < page; start += line) {
    for (auto at = start; at < stride; at += page) {
      __builtin_prefetch(source + at + stride, 0, 2);
      _mm512_stream_si512(reinterpret_cast<__m512i*>(target + at), _mm512_loadu_si512(source + at));
    }
  }
}

[[gnu::target("avx")]] void stream_avx(std::byte* target, std::byte const* source) {
  for (std::size_t start = 0; start < page; start += line) {
    for (auto at = start; at < stride; at += page) {
      __builtin_prefetch(source + at + stride, 0, 2);
      auto const* const from = reinterpret_cast<__m256i const*>(source + at);
      auto* const to = reinterpret_cast<__m256i*>(target + at);
      _mm256_stream_si256(to, _mm256_loadu_si256(from));
      _mm256_stream_si256(to + 1, _mm256_loadu_si256(from + 1));
    }
  }
}

void copy_stride(std::byte* target, std::byte const* source) { std::memcpy(target, source, stride); }

void stream_lines(std::byte* target, std::byte const* source, std::size_t size) {
  static auto* const stream = __builtin_cpu_supports("avx512f") ? stream_avx512
                              : __builtin_cpu_supports("avx")   ? stream_avx
                                                                : copy_stride;
  std::size_t done = 0;
  for (; size - done >= stride; done += stride) stream(target + done, source + done);
  // From an unaligned start nearly a whole stride is left, which must not stay in the cache either.
  for (; done < size; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<__m128i const*>(source + done)));
  }
  _mm_sfence();
}
#else
/// Unlike x86's, these stores are ordered as any other is.
void stream_lines(std::byte* target, std::byte const* source, std::size_t size) {
  for (std::size_t done = 0; done < size; done += line) {
    asm volatile(
        "ldp q0, q1, [%1]\n"
        "ldp q2, q3, [%1, #32]\n"
        "stnp q0, q1, [%0]\n"
        "stnp q2, q3, [%0, #32]"
        :
        : "r"(target + done), "r"(source + done)
        : "v0", "v1", "v2", "v3", "memory");
  }
}
#endif

}  // namespace

void streaming_copy(std::byte* target, std::byte const* source, std::size_t size) {
  auto const head = std::min(size, -reinterpret_cast<std::uintptr_t>(target) % line);
  auto const tail_start = head + (size - head) / line * line;
  std::memcpy(target, source, head);
  stream_lines(target + head, source + head, tail_start - head);
  std::memcpy(target + tail_start, source + tail_start, size - tail_start);
}
#else
void streaming_copy(std::byte* target, std::byte const* source, std::size_t size) { std::memcpy(target, source, size); }
#endif

}  // namespace ferry
