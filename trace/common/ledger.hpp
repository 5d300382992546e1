#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/clock.hpp"
#include "base/copy_kinds.hpp"

namespace ferry::trace {

using Counter = std::atomic<std::uint64_t>;

/// Of a stack or a device's name in the ledger. 0 is none.
using TextId = std::uint16_t;
using SiteId = std::uint16_t;

/// What a process can tell of how it is watched.
enum class Sighting : std::uint8_t {
  cuda,
  opencl,
  no_cupti,
  other_profiler,
  cupti_failed,
  cuda_unwatched,
  opencl_unwatched,
  opencl_extension,
  host_buffers,
  count,
};

struct SiteKey {
  TextId stack = 0;
  TextId device = 0;  ///< its backend, a colon and its name
  CopyDirection direction{};
  CopyMemory memory{};
  bool pinning = false;  ///< it allocates pinned memory, and makes no copy
  bool used = true;      ///< so that no key is all zeros

  bool operator==(SiteKey const&) const = default;
};

/// A copy that has been counted, and whose time may come later.
struct CountedCopy {
  SiteId site = 0;
  std::uint64_t bytes = 0;
  bool misaligned = false;
};

/// All that the processes of a traced program record. It has a fixed size, and starts as zeros in shared memory.
///
/// It takes no lock, since a process may die at any point.
class Ledger {
 public:
  static constexpr char const* variable = "FERRY_TRACE_LEDGER";
  static constexpr std::size_t most_stacks = 12'000;
  static constexpr std::size_t most_events = 500'000;

  struct Sum {
    Counter calls, bytes, nanoseconds;
  };

  struct Site {
    std::atomic<std::uint64_t> key;
    Counter waits, offset, freed;
    Sum misaligned;
    std::array<Sum, 48> sizes;  ///< by the number of bits in the size

    [[nodiscard]] SiteKey whose() const { return std::bit_cast<SiteKey>(key.load()); }
    Sum& bin_for(std::uint64_t bytes);
  };

  struct Event {
    std::atomic<std::int32_t> process;  ///< 0 until the rest has been written
    SiteId site;
    std::uint64_t bytes;
    Instant start, duration;
  };

  /// Gives 0 once the ledger holds as many as it can.
  TextId add_stack(std::string_view frames);
  TextId add_device(std::string_view backend, std::string_view name);
  /// Empty for 0, and while another process is still writing it.
  [[nodiscard]] std::string_view text(TextId id) const;

  /// `offset` is how far the copy's worse end is past a cache line.
  CountedCopy count(SiteKey key, std::uint64_t bytes, std::uint64_t offset = 0);
  /// At most once for each copy.
  void time(CountedCopy const& copy, Instant start, Instant duration);
  void count_wait(SiteId site) { ++sites[site].waits; }

  SiteId count_pinning(TextId stack, std::uint64_t bytes, Instant duration);
  void add_pinning_time(SiteId site, Instant duration);
  void count_unpinning(SiteId site) { ++sites[site].freed; }

  void report(Sighting sighting) { sightings_.at(static_cast<std::size_t>(sighting)) = true; }
  [[nodiscard]] bool has(Sighting sighting) const { return sightings_.at(static_cast<std::size_t>(sighting)); }

  /// The sites in use, in the order of their first calls. Site 0 takes the calls for which there is no room.
  std::array<Site, 16'384> sites;
  Counter site_count;

  std::atomic<std::int64_t> awaited;  ///< calls whose copies have not been counted yet
  Counter dropped;                    ///< records that the driver had no room for
  Counter untimed;                    ///< copies that have no time yet
  bool wants_events;                  ///< set before the program starts
  Counter event_count;                ///< with those that had no room
  std::array<Event, most_events> events;

 private:
  static constexpr std::size_t slots = 32'768;

  struct Text {
    std::atomic<std::uint64_t> hash;
    std::atomic<std::uint32_t> size;  ///< 0 until the rest has been written
    std::uint32_t start;
  };

  TextId add_text(std::string_view text, std::size_t most_texts, std::size_t most_bytes);
  SiteId site_for(SiteKey key);

  std::array<std::atomic<bool>, static_cast<std::size_t>(Sighting::count)> sightings_;
  std::array<std::atomic<SiteId>, slots> site_slots_;
  std::array<Text, slots> texts_;
  Counter text_count_, text_bytes_;
  std::array<char, 32 * MiB> characters_;
};

/// How far past a cache line the less aligned of two addresses is.
std::uint64_t worse_offset(std::uint64_t first, std::uint64_t second);

}  // namespace ferry::trace
