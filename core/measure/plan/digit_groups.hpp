#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

/// Throws UsageError for a list of numbers whose commas more likely group the digits of one: "4,096" or "65,536", but
/// not "64,128,256".
void refuse_digit_groups(std::string_view axis_name, std::string_view list);

/// For a list that is not refused, and may yet have been meant as one number: "1,500".
std::optional<std::string> doubt_about_commas(std::string_view axis_name, std::string_view list);

}  // namespace ferry
