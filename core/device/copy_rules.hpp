#pragma once

#include <ferry/buffer.hpp>

namespace ferry {

inline bool has_pageable(View source, View target) {
  return source.kind == MemoryKind::pageable || target.kind == MemoryKind::pageable;
}

}  // namespace ferry
