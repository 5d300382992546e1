#include "device/names.hpp"

namespace ferry {

std::string_view to_string(MemoryKind kind) { return name_of(kind); }
std::string_view to_string(DeviceKind kind) { return name_of(kind); }

}  // namespace ferry
