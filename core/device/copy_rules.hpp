#pragma once

#include <ferry/buffer.hpp>

namespace ferry {

inline bool has_pageable(View source, View target) {
  return source.kind == MemoryKind::pageable || target.kind == MemoryKind::pageable;
}

/// These throw UsageError for views that break the rules of Queue::copy.
void require_device_end(View source, View target);
void require_copyable(View source, View target);

}  // namespace ferry
