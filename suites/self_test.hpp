#pragma once

#include "measure/recorder.hpp"

namespace ferry::suites {

/// Tests all of the device's free memory and every compute unit, and adds that to the report's `self_tests`.
void self_test(Recorder& recorder, Device& device);

}  // namespace ferry::suites
