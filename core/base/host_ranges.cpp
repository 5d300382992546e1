#include "base/host_ranges.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <ferry/error.hpp>

#include "base/quantity.hpp"
#include "base/strings.hpp"

namespace ferry {
namespace {

constexpr std::size_t longest_host_name = 253;

bool is_one_letter(std::string const& text) { return text.size() == 1 && text[0] >= 'a' && text[0] <= 'z'; }

void append_range(std::string const& range, std::vector<std::string>& values) {
  bool const ansible = range.find(':') != std::string::npos;
  auto fields = split(range, ansible ? ':' : '-');
  std::uint64_t step = 1;
  if (ansible && fields.size() == 3) {
    step = parse_digits(fields.back()).value_or(0);
    fields.pop_back();
  }
  bool const letters = ansible && std::ranges::all_of(fields, is_one_letter);
  auto const value_of = [&](std::string const& end) -> std::optional<std::uint64_t> {
    if (letters) return static_cast<std::uint64_t>(end[0]);
    return end.size() <= 18 ? parse_digits(end) : std::nullopt;
  };
  auto const first = value_of(fields.front());
  auto const last = value_of(fields.back());
  if (fields.size() > 2 || !first || !last || *last < *first || step == 0 || step > most_hosts) {
    throw UsageError(fmt::format("'{:.40}' is no range such as 01-16", range));
  }
  limit_hosts(values.size() + (*last - *first) / step + 1);
  for (auto value = *first; value <= *last; value += step) {
    values.push_back(letters ? std::string(1, static_cast<char>(value))
                             : fmt::format("{:0{}}", value, fields.front().size()));
  }
}

/// "01-03,7" gives 01, 02, 03 and 7.
std::vector<std::string> values_in_ranges(std::string_view ranges) {
  std::vector<std::string> values;
  for (auto const& range : split(ranges, ',')) append_range(range, values);
  return values;
}

void check_host_name(std::string const& name) {
  auto const fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || name.starts_with('-') || name.starts_with('.') || !std::ranges::all_of(name, fits))
    throw UsageError(fmt::format("'{:.60}' is no host's name", name));
}

}  // namespace

void limit_hosts(std::size_t count) {
  if (count > most_hosts) throw UsageError(fmt::format("it names more than {} hosts", most_hosts));
}

std::vector<std::string> split_outside_brackets(std::string_view text, std::string_view separators) {
  std::vector<std::string> words(1);
  char closing = 0;
  for (char const letter : text) {
    if (closing == 0 && separators.find(letter) != std::string_view::npos) {
      words.emplace_back();
      continue;
    }
    words.back() += letter;
    if (letter == closing) {
      closing = 0;
    } else if (closing == 0 && (letter == '[' || letter == '"' || letter == '\'')) {
      closing = letter == '[' ? ']' : letter;
    }
  }
  std::erase(words, "");
  return words;
}

std::vector<std::string> expand_hosts(std::string_view word) {
  std::vector<std::string> names{""};
  while (!word.empty()) {
    auto const open = std::min(word.find('['), word.size());
    auto const close = word.find(']', open);
    bool const has_range = close != std::string_view::npos;
    auto const stem = word.substr(0, has_range ? open : word.size());
    auto const values =
        has_range ? values_in_ranges(word.substr(open + 1, close - open - 1)) : std::vector<std::string>{""};
    limit_hosts(names.size() * values.size());
    if (names.front().size() + stem.size() > longest_host_name) throw UsageError("a name is too long for a host");

    std::vector<std::string> longer;
    for (auto const& name : names) {
      for (auto const& value : values) longer.push_back(fmt::format("{}{}{}", name, stem, value));
    }
    names = std::move(longer);
    word.remove_prefix(has_range ? close + 1 : word.size());
  }
  std::ranges::for_each(names, check_host_name);
  return names;
}

}  // namespace ferry
