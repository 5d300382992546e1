#pragma once

#include <ferry/buffer.hpp>

namespace ferry {

/// These throw UsageError for views that break the rules of Queue::copy.
void require_device_end(View source, View target);
void require_copyable(View source, View target);

}  // namespace ferry
