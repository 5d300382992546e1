#include "measure/plan/digit_groups.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <ferry/error.hpp>

#include "base/quantity.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

/// The length of a start such as "1,048,576", or 0.
std::size_t grouped_length(std::string_view text) {
  auto const head = leading_digits(text);
  if (head == 0 || head > 3 || text.starts_with('0')) return 0;
  auto length = head;
  while (text.substr(length).starts_with(',') && leading_digits(text.substr(length + 1)) == 3) length += 4;
  return length == head ? 0 : length;
}

/// The parts of the list that could each be one number.
std::vector<std::string> grouped_numbers(std::string_view list) {
  std::vector<std::string> numbers;
  while (!list.empty()) {
    auto const length = grouped_length(list);
    if (length != 0) numbers.emplace_back(list.substr(0, length));
    list.remove_prefix(std::max({length, leading_digits(list), std::size_t{1}}));
  }
  return numbers;
}

std::string without_commas(std::string number) {
  std::erase(number, ',');
  return number;
}

/// Nobody writes 96 as 096 after a number without such padding.
bool has_padded_group(std::string const& number) { return number.find(",0") != std::string::npos; }

/// A small multiple of a large power of two, or such a power's neighbour. Lists don't join up to one by chance: the
/// nearest is 64,512, which is 63 × 1024.
bool joins_to_round_size(std::string const& number) {
  auto const value = parse_digits(without_commas(number));
  if (!value) return false;
  if (std::has_single_bit(*value - 1) || std::has_single_bit(*value + 1)) return true;
  auto const odd_factor = *value >> std::countr_zero(*value);
  return *value % 512 == 0 && odd_factor <= 25;
}

bool lists_powers_of_two(std::string const& number) {
  auto const is_power = [](std::string const& part) { return std::has_single_bit(parse_digits(part).value_or(0)); };
  return std::ranges::all_of(split(number, ','), is_power);
}

std::string both_spellings(std::string const& number) {
  return fmt::format("write {} for one number, or '{}' for a list", without_commas(number),
                     fmt::join(split(number, ','), ", "));
}

}  // namespace

std::optional<std::string> doubt_about_commas(std::string_view axis_name, std::string_view list) {
  for (auto const& number : grouped_numbers(list)) {
    if (lists_powers_of_two(number)) continue;
    return fmt::format("'{}' in {} is read as a list; {}", number, axis_name, both_spellings(number));
  }
  return std::nullopt;
}

void refuse_digit_groups(std::string_view axis_name, std::string_view list) {
  auto const numbers = grouped_numbers(list);
  auto items = split(list, ',').size();
  for (auto const& number : numbers) items -= static_cast<std::size_t>(std::ranges::count(number, ','));
  // The 4 in "4,8,192" shows that its commas make a list.
  bool const has_plain_item = items > numbers.size();
  // Offsets of 8 and 192 are as likely as one of 8192.
  bool const likely_a_list = has_plain_item || axis_name == "offset";
  for (auto const& number : numbers) {
    bool const doubtful = has_padded_group(number) || (!likely_a_list && joins_to_round_size(number));
    if (!doubtful) continue;
    throw UsageError(
        fmt::format("'{}' in {} could be one number or a list; {}", number, axis_name, both_spellings(number)));
  }
}

}  // namespace ferry
