#pragma once

#include "transfer/pipeline.hpp"

/// The host's side of a pipeline, for each shape that the caller's memory can have.
namespace ferry::packing {

/// `streaming` is for a download too large to stay in the cache.
HostSide whole(View host, Direction direction, bool streaming);
HostSide rows(View host, Direction direction, std::uint64_t row_bytes, std::uint64_t pitch);
/// Each piece leads from its `source` in `host` to its `target` in the packed bytes. The targets ascend without gaps.
HostSide pieces(View host, Direction direction, std::span<Piece const> layout);

}  // namespace ferry::packing
