#pragma once

#include <string_view>

namespace ferry {

/// Throws UsageError for a list of numbers whose commas more likely group the digits of one: "4,096" or "65,536", but
/// not "64,128,256".
void refuse_digit_groups(std::string_view axis_name, std::string_view list);

}  // namespace ferry
