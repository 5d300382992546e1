#pragma once

#include <functional>
#include <optional>

#include "results/trace.hpp"

namespace ferry {

enum class CopyManner {
  plain,   ///< the driver's call, and a wait for it
  queued,  ///< the driver's call, among many with one wait
  tuned,   ///< by Transfer
};

/// One copy whose time is wanted.
struct PriceQuery {
  TracedDevice device{};
  CopyDirection direction{};
  CopyMemory memory{};
  CopyManner manner = CopyManner::plain;
  std::uint64_t offset = 0;  ///< from an aligned address
  std::uint64_t size = 0;

  auto operator<=>(PriceQuery const&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Gives nothing for a copy that it can't measure.
using MeasureCopy = std::function<std::optional<Nanoseconds>(PriceQuery const&)>;

/// What `copies` would take if each were made as `query` says, whose own size is ignored. Only sizes of 1 KiB to
/// 64 MiB that are a power of four are measured.
std::optional<Nanoseconds> price_of(Tally const& copies, PriceQuery query, MeasureCopy const& measure);

}  // namespace ferry
