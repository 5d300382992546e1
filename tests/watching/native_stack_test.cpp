#include "record/native_stack.hpp"

#include <set>

#include "support/matchers.hpp"

namespace ferry::test {
namespace {

using trace::NativeStack;

struct Seen {
  NativeStack const* stack;
  std::uint64_t hash;
};

[[gnu::noinline]] Seen look() {
  auto const& stack = NativeStack::current();
  return {&stack, stack.hash()};
}

/// The two have frames of one size, so only their return addresses tell them apart.
[[gnu::noinline]] Seen look_from_here() { return look(); }
[[gnu::noinline]] Seen look_from_there() { return look(); }

TEST(NativeStack, ALoopUnwindsEachOfItsStacksOnce) {
  std::set<NativeStack const*> unwound;
  std::set<std::uint64_t> hashes;
  for (int turn = 0; turn < 6; ++turn) {
    for (auto const& seen : {look_from_here(), look_from_there()}) {
      unwound.insert(seen.stack);
      hashes.insert(seen.hash);
    }
  }
  EXPECT_EQ(hashes.size(), 2);
  EXPECT_EQ(unwound.size(), 2);
}

}  // namespace
}  // namespace ferry::test
