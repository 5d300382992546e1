#include "common/ledger.hpp"

#include <algorithm>
#include <string>
#include <unistd.h>

namespace ferry::trace {
namespace {

/// Alignment makes no difference to less.
constexpr std::uint64_t alignment_matters_from = 64 * KiB;

std::uint64_t nanoseconds_in(Instant duration) {
  return static_cast<std::uint64_t>(std::max(duration, Instant{}).count());
}

}  // namespace

std::uint64_t worse_offset(std::uint64_t first, std::uint64_t second) {
  constexpr std::uint64_t cache_line = 64;
  return (std::countr_zero(first) < std::countr_zero(second) ? first : second) % cache_line;
}

Ledger::Sum& Ledger::Site::bin_for(std::uint64_t bytes) {
  auto const bits = static_cast<std::size_t>(std::bit_width(bytes));
  return sizes[std::min(bits, sizes.size() - 1)];
}

TextId Ledger::add_text(std::string_view text, std::size_t most_texts, std::size_t most_bytes) {
  auto const hash = std::hash<std::string_view>()(text) | 1U;
  for (auto slot = hash >> 1U;; ++slot) {
    auto const id = static_cast<TextId>(slot % (slots - 1) + 1);
    auto& entry = texts_[id];
    auto found = entry.hash.load();
    if (found == 0 && (text_count_ >= most_texts || text_bytes_ + text.size() > most_bytes)) return 0;
    if (found == 0 && entry.hash.compare_exchange_strong(found, hash)) {
      ++text_count_;
      auto const start = text_bytes_.fetch_add(text.size());
      if (start + text.size() > characters_.size()) return id;
      std::ranges::copy(text, characters_.data() + start);
      entry.start = static_cast<std::uint32_t>(start);
      entry.size = static_cast<std::uint32_t>(text.size());
      return id;
    }
    if (found == hash) return id;
  }
}

TextId Ledger::add_stack(std::string_view frames) { return add_text(frames, most_stacks, characters_.size() - MiB); }

TextId Ledger::add_device(std::string_view backend, std::string_view name) {
  constexpr std::size_t most_models = 64;
  return add_text(std::string(backend) + ':' + std::string(name), most_stacks + most_models, characters_.size());
}

std::string_view Ledger::text(TextId id) const {
  auto const& entry = texts_[id % slots];
  std::size_t const size = entry.size;
  if (size == 0 || entry.start + size > characters_.size()) return {};
  return {characters_.data() + entry.start, size};
}

SiteId Ledger::site_for(SiteKey key) {
  constexpr std::size_t kept_for_no_stack = 1024;
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  auto const bits = std::bit_cast<std::uint64_t>(key);
  SiteId fresh = 0;
  for (auto slot = (bits * golden_ratio) >> 32U;; ++slot) {
    auto& entry = site_slots_[slot % slots];
    auto id = entry.load();
    if (id == 0 && fresh == 0) {
      if (key.stack != 0 && site_count + kept_for_no_stack >= sites.size()) {
        key.stack = 0;
        return site_for(key);
      }
      auto const number = ++site_count;
      if (number >= sites.size()) return 0;
      fresh = static_cast<SiteId>(number);
      sites[fresh].key = bits;
    }
    // The loser of a race for one key leaves a site with no calls.
    if (id == 0 && entry.compare_exchange_strong(id, fresh)) return fresh;
    if (sites[id].key == bits) return id;
  }
}

CountedCopy Ledger::count(SiteKey key, std::uint64_t bytes, std::uint64_t offset) {
  CountedCopy const copy{site_for(key), bytes, offset != 0 && bytes >= alignment_matters_from};
  auto& site = sites[copy.site];
  auto& bin = site.bin_for(bytes);
  bin.bytes += bytes;
  ++bin.calls;
  ++untimed;
  if (copy.misaligned) {
    site.offset = offset;
    site.misaligned.bytes += bytes;
    ++site.misaligned.calls;
  }
  return copy;
}

void Ledger::time(CountedCopy const& copy, Instant start, Instant duration) {
  auto& site = sites[copy.site];
  site.bin_for(copy.bytes).nanoseconds += nanoseconds_in(duration);
  if (copy.misaligned) site.misaligned.nanoseconds += nanoseconds_in(duration);
  --untimed;

  if (!wants_events) return;
  auto const number = event_count++;
  if (number >= events.size()) return;
  auto& event = events[number];
  event.site = copy.site;
  event.bytes = copy.bytes;
  event.start = start;
  event.duration = duration;
  event.process = getpid();
}

SiteId Ledger::count_pinning(TextId stack, std::uint64_t bytes, Instant duration) {
  auto const id = site_for({.stack = stack, .pinning = true});
  auto& sum = sites[id].sizes.front();
  sum.bytes += bytes;
  ++sum.calls;
  add_pinning_time(id, duration);
  return id;
}

void Ledger::add_pinning_time(SiteId site, Instant duration) {
  sites[site].sizes.front().nanoseconds += nanoseconds_in(duration);
}

}  // namespace ferry::trace
