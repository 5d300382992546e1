#pragma once

#include <ferry/backends.hpp>

namespace ferry::cuda {
Discovery discover();
}

namespace ferry::opencl {
Discovery discover();
}
