#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ferry/units.hpp>
#include <ferry/verdict.hpp>

#include "base/copy_kinds.hpp"

namespace ferry {

/// Of the trace files that this release reads and writes.
inline constexpr int trace_format_version = 1;

/// Some calls, and what they add up to.
struct Tally {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  Nanoseconds time{};

  Tally& operator+=(Tally const& other);
  /// In bytes, or 0 where there is no call.
  [[nodiscard]] std::uint64_t mean_size() const { return calls == 0 ? 0 : bytes / calls; }
  bool operator==(Tally const&) const = default;
};

/// Where a program makes a call. What is not known is empty, or 0.
struct CallSite {
  std::vector<std::string> stack{};  ///< from the site outwards
  std::string function{};
  std::string file{};  ///< of the source, or else of the program or library
  std::uint64_t line = 0;
  bool python = false;
  std::string library{};  ///< the Python package that this line calls for the copy, or that has the line
  std::string copier{};   ///< the package nearest to the driver; "ferry" for any copy of Ferry's own

  /// "train.py:41", or else the innermost frame. In an installed package, it adds that: "loading.py:7 of transformers".
  [[nodiscard]] std::string name() const;
  bool operator==(CallSite const&) const = default;
};

/// The copies of a site whose sizes are at least `from`, and below twice that.
struct SizeBin {
  std::uint64_t from = 0;
  Tally copies{};

  bool operator==(SizeBin const&) const = default;
};

/// A model of device. Several of one model count as one.
struct TracedDevice {
  std::string backend{};
  std::string name{};

  auto operator<=>(TracedDevice const&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The copies of one call site, direction, kind of memory and model of device.
struct CopySite {
  CallSite place{};
  CopyDirection direction{};
  CopyMemory memory{};
  TracedDevice device{};
  Tally copies{};
  std::vector<SizeBin> sizes{};  ///< from the smallest
  std::uint64_t waits = 0;       ///< copies that the host waited for before it queued anything else
  Tally misaligned{};            ///< large copies at an address off a cache line
  std::uint64_t offset = 0;      ///< how far off the last of those was

  bool operator==(CopySite const&) const = default;
};

/// The pinned memory that one call site allocates or registers. Its time includes that of freeing.
struct PinningSite {
  CallSite place{};
  Tally allocations{};
  std::uint64_t freed = 0;

  bool operator==(PinningSite const&) const = default;
};

struct TraceFinding {
  FindingCode code{};
  Severity severity{};
  std::string message{};
  std::string advice{};
  std::string device{};
  std::optional<Nanoseconds> saving{};  ///< by following the advice, where that has been priced

  bool operator==(TraceFinding const&) const = default;
};

/// The copies of one run of a program, with its children.
struct Trace {
  std::string ferry_version{};
  std::string date{};
  std::string host{};
  std::string command{};  ///< as `program_and_script` gives it
  Nanoseconds run_time{};
  bool running = false;  ///< this was saved before the program ended
  int exit_code = 0;     ///< as a shell has it

  std::vector<std::string> watched{};    ///< the backends that the program used under watch
  std::vector<std::string> unwatched{};  ///< why copies may have gone unseen
  std::uint64_t dropped = 0;             ///< calls that no site counts
  std::uint64_t untimed = 0;             ///< copies that are counted, and for which the driver gave no time
  std::optional<std::uint64_t> budget{};

  std::vector<CopySite> sites{};  ///< the longest first
  std::vector<PinningSite> pinnings{};
  std::vector<TraceFinding> findings{};  ///< the worst first, and then the dearest
  std::vector<std::string> notes{};

  [[nodiscard]] Tally total() const;
  /// Why the sites may be fewer than a whole run has, each as a clause. Empty if they are all.
  [[nodiscard]] std::vector<std::string> gaps() const;
  /// Nothing without a budget.
  [[nodiscard]] std::optional<Verdict> verdict() const;
  bool operator==(Trace const&) const = default;
};

}  // namespace ferry
