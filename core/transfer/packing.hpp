#pragma once

#include <functional>
#include <span>

#include "transfer/copy_list.hpp"
#include "transfer/runs.hpp"

namespace ferry {

/// A part of the packed data, on its way through the ring.
struct Share {
  std::uint64_t position;  ///< in the packed data
  std::span<std::byte> slot;
  /// In an upload: the link will read the slot before it could leave this core's cache, which slows it by half.
  bool read_soon;
};

/// Fills a share's slot from the caller's memory (gathers), or empties it there (scatters). Threads call it at once.
using HostCopy = std::function<void(Share const&)>;

/// A piece of the caller's memory, and its place in the packed data. In a list the places ascend without gaps.
struct PackedPiece {
  std::uint64_t in_host;
  std::uint64_t in_packed;
  std::uint64_t size;
};

HostCopy gather_list(CopyList const& list);
/// `past_cache` is for data that is too large to stay in the CPU's cache.
HostCopy scatter_list(CopyList const& list, bool past_cache);

HostCopy gather_runs(View host, Runs const& runs);
HostCopy scatter_runs(View host, Runs const& runs, bool past_cache);

HostCopy gather_pieces(View host, std::span<PackedPiece const> pieces);
HostCopy scatter_pieces(View host, std::span<PackedPiece const> pieces);

/// The effort of packing `bytes` that lie in `parts` places. A cache miss costs about as much as copying 128 bytes.
constexpr std::uint64_t packing_effort(std::uint64_t bytes, std::uint64_t parts) { return bytes + parts * 128; }

}  // namespace ferry
