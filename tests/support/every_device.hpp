#pragma once

#include <ferry/backends.hpp>

#include "support/matchers.hpp"

namespace ferry::test {

/// Ids of all devices, and the bare name of each backend that has none.
std::vector<std::string> every_device();

/// Runs on each real device, and skips visibly for a backend that has none.
class OnDevice : public TestWithParam<std::string> {
 protected:
  void SetUp() override;

  /// Seeded bytes, in memory of any kind.
  Buffer filled(MemoryKind kind, std::uint64_t size, std::uint64_t seed);
  std::vector<std::byte> read(View view);

  std::shared_ptr<Device> device;
  std::unique_ptr<Queue> queue;
};

#define ON_EVERY_DEVICE(suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(Every, suite, ValuesIn(every_device()), [](auto const& each) { \
    auto name = each.param;                                                               \
    std::ranges::replace(name, ':', '_');                                                 \
    return name;                                                                          \
  })

#define ON_THE_FAKE(suite) \
  INSTANTIATE_TEST_SUITE_P(Fake, suite, Values("fake"), [](auto const& each) { return each.param; })

}  // namespace ferry::test
