#pragma once

#include <cstdint>
#include <vector>

namespace ferry {

/// Where the elements of an array lie in the two views of a copy, as NumPy's strides say it. Each view starts at the
/// lowest address of an element.
struct Strides {
  struct Dimension {
    std::uint64_t length = 0;
    // The bytes from one element to the next. Either may be negative, and the source's may be 0.
    std::int64_t source = 0;
    std::int64_t target = 0;
  };

  std::uint64_t element_bytes = 0;
  std::vector<Dimension> dimensions{};  ///< in any order
};

}  // namespace ferry
