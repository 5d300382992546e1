#include "base/streaming.hpp"

#include <algorithm>
#include <vector>

#include "support/matchers.hpp"

namespace ferry::test {
namespace {

TEST(Streaming, CopiesJustItsBytesAtAnyAlignment) {
  std::vector<std::byte> source(40'000);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::byte>(i % 251 + 1);

  for (std::size_t const size : {0U, 1U, 63U, 64U, 65U, 200U, 16'384U, 33'001U}) {
    for (std::size_t offset = 0; offset <= 64; ++offset) {
      std::vector<std::byte> target(source.size());
      auto expected = target;
      std::copy_n(&source[3], size, &expected[offset]);
      streaming_copy(&target[offset], &source[3], size);
      ASSERT_TRUE(target == expected) << size << " bytes at " << offset;
    }
  }
}

}  // namespace
}  // namespace ferry::test
