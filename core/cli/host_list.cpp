#include "cli/host_list.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "base/host_ranges.hpp"
#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "results/readers/text_file.hpp"

namespace ferry {
namespace {

using HostWords = std::vector<std::string>;

std::string short_name_in(std::string const& word) {
  auto const name = word.substr(word.find('@') + 1);
  return lower(name.substr(0, name.find('.')));
}

/// Grid Engine's "HOST SLOTS QUEUE PROCESSORS", and Torque's "HOST np=8 PROPERTY...".
bool names_one_host(HostWords const& words) {
  if (std::ranges::any_of(words, [](std::string const& word) { return word.starts_with("np="); })) return true;
  if (words.size() < 3 || !parse_digits(words[1])) return false;
  if (words.back() == "UNDEFINED" || words.back() == "<NULL>") return true;
  return words[2].find('@') != std::string::npos && short_name_in(words[2]) == short_name_in(words[0]);
}

/// Without a user before it, or the "n1:8", "n1/0-7", "n1*8" and "(n1:ncpus=8)" by which launchers count its ranks.
std::string bare_hosts(std::string word) {
  if (word.starts_with('(')) word.erase(0, 1);
  word.erase(0, word.find('@') + 1);
  auto const parts = split_outside_brackets(word, ":/*");
  if (parts.size() < 2) return word;
  auto const& count = parts[1];
  return count.find('=') != std::string::npos || count.find_first_not_of("0123456789-") == std::string::npos ? parts[0]
                                                                                                             : word;
}

/// The words of a line that name hosts. MPI follows a name with "slots=8", LSF with "8", and Ansible with variables.
HostWords host_words_in(std::string_view line) {
  auto words = split_outside_brackets(line, ", \t\r");
  if (words.empty()) return {};
  auto const first = lower(words[0]);
  if (first.starts_with("nodename=") || first.starts_with("nodelist=")) {
    auto const setting = split_outside_brackets(line, " \t\r")[0];
    return first == "nodename=default" ? HostWords{}
                                       : split_outside_brackets(setting.substr(setting.find('=') + 1), ",");
  }
  // Open MPI's "rank 0=n1 slot=0".
  if (first == "rank" && words.size() > 1 && words[1].find('=') != std::string::npos)
    return {split(words[1], '=').back()};
  if (names_one_host(words)) words.resize(1);

  HostWords hosts;
  for (std::size_t i = 0; i < words.size(); ++i) {
    bool const has_value =
        words[i].find('=') != std::string::npos || (i + 1 < words.size() && words[i + 1].starts_with('='));
    if (!hosts.empty() && (has_value || parse_digits(words[i]))) continue;
    // PBS joins its hosts with a plus.
    for (auto const& word : split_outside_brackets(words[i], "+")) hosts.push_back(bare_hosts(word));
  }
  return hosts;
}

/// The key of "KEY: VALUE" or "KEY:", without quotes, and the value.
std::pair<std::string_view, std::string_view> yaml_entry(std::string_view text) {
  auto const colon = std::min(text.find(": "), text.size() - (text.ends_with(':') ? 1 : 0));
  auto key = trim(text.substr(0, colon));
  if (key.size() > 1 && (key[0] == '"' || key[0] == '\'') && key.ends_with(key[0])) key = key.substr(1, key.size() - 2);
  return {key, trim(text.substr(std::min(colon + 1, text.size())))};
}

bool has_hosts_in_braces(std::string_view text) {
  auto const inside = text.substr(std::min(text.find('{'), text.size()));
  return std::ranges::any_of(split_outside_brackets(inside, "{,"), [](std::string const& entry) {
    return entry.find(':') != std::string::npos && yaml_entry(trim(entry)).first == "hosts";
  });
}

/// Ansible's inventories have lines that name groups and set variables.
class Inventory {
 public:
  /// What may name hosts in this line.
  std::string_view hosts_in(std::string_view line) {
    auto const text = trim(line.substr(0, line.find('#')));
    if (text.empty() || text.starts_with(';') || text == "---") return {};
    // The heading of --list-hosts.
    if (text.starts_with("hosts (") && text.ends_with("):")) return {};
    if (is_first_ && text.ends_with(':')) is_yaml_ = true;
    is_first_ = false;
    if (is_yaml_) {
      auto const indent = line.find_first_not_of(' ');
      if (line[indent] == '\t') throw UsageError("it is YAML, which can't be indented with tabs");
      return host_in_yaml(text, indent);
    }
    if (is_group(text)) {
      lists_hosts_ = !text.ends_with(":vars]") && !text.ends_with(":children]");
      return {};
    }
    return lists_hosts_ ? text : "";
  }

 private:
  /// "[gpus]", and not the range "[1-4]".
  static bool is_group(std::string_view text) {
    return text.starts_with('[') && text.find(']') == text.size() - 1 &&
           text.find_first_not_of("[]0123456789-,:") != std::string::npos;
  }

  /// A host is a key right under "hosts:".
  std::string_view host_in_yaml(std::string_view text, std::size_t indent) {
    while (!parents_.empty() && parents_.back().indent >= indent) parents_.pop_back();
    bool const is_host = !parents_.empty() && parents_.back().is_hosts;
    auto const [key, value] = yaml_entry(text);
    parents_.push_back({indent, key == "hosts"});
    if (has_hosts_in_braces(text) || (key == "hosts" && !value.empty() && value != "{}"))
      throw UsageError("give each host a line of its own");
    return is_host ? key : "";
  }

  struct Key {
    std::size_t indent;
    bool is_hosts;
  };

  bool is_first_ = true;
  bool is_yaml_ = false;
  bool lists_hosts_ = true;
  std::vector<Key> parents_;
};

}  // namespace

std::vector<std::string> parse_host_list(std::string const& bytes) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  std::size_t number = 0;
  std::size_t mentions = 0;
  Inventory inventory;
  std::istringstream lines(as_text(bytes));
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      for (auto const& word : host_words_in(inventory.hosts_in(line))) {
        for (auto& host : expand_hosts(word)) {
          limit_hosts(++mentions);
          if (seen.insert(lower(host)).second) hosts.push_back(std::move(host));
        }
      }
    } catch (UsageError const& error) {
      throw UsageError(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (hosts.empty()) throw UsageError("it names no host");
  return hosts;
}

void expect_hosts(std::string const& text, Expectations& expected) {
  if (parse_digits(trim(text))) {
    expected.hosts = parse_quantity("--expect-hosts", text, 1, most_hosts);
    return;
  }
  try {
    std::set<std::string> earlier;
    for (auto const& host : expected.host_names) earlier.insert(lower(host));
    for (auto& host : parse_host_list(read_bytes(text))) {
      if (!earlier.contains(lower(host))) expected.host_names.push_back(std::move(host));
    }
  } catch (UsageError const& error) {
    throw UsageError(
        fmt::format("--expect-hosts takes a number or a host file, and can't read '{}': {}", text, error.what()));
  }
}

}  // namespace ferry
