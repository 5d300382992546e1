#pragma once

#include "support/fake_device.hpp"

namespace ferry::test {

/// A queue that runs its work as late as the contract allows: only when something waits for it. So code that lacks a
/// wait reads old data, or has its source changed under it.
std::unique_ptr<Queue> make_fake_queue(FakeDevice& device);

}  // namespace ferry::test
