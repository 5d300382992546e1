#include "jaybeams.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "report/names.hpp"

namespace ferry {
namespace {

constexpr std::string_view verbose = "--microbenchmark.verbose";
constexpr std::string_view device_name = "--opencl.device-name";

std::string ferry_name(std::string const& flag) {
  std::vector<std::string> known;
  for (std::string const name : {"test-case", "size", "iterations", "warmup-iterations", "verbose"}) {
    if (known.emplace_back("--microbenchmark." + name) == flag) return "--" + name;
  }
  if (known.emplace_back(device_name) == flag) return "--device";
  refuse_choice("flag", flag, known);
}

bool parse_truth(std::string const& text) {
  std::vector<std::string> const words{"true", "false", "1", "0", "yes", "no", "on", "off"};
  auto const found = std::ranges::find(words, lower(text));
  if (found == words.end()) refuse_choice("value of " + std::string(verbose), text, words);
  return (found - words.begin()) % 2 == 0;
}

std::string device_selector(std::string const& name) {
  std::map<std::string, std::string> const special{
      {"bestcpu", "best-cpu"}, {"bestgpu", "best-gpu"}, {"system:default", "best"}, {"", "best"}};
  auto const found = special.find(lower(name));
  return found == special.end() ? name : found->second;
}

}  // namespace

Arguments translate_jaybeams(Arguments const& arguments) {
  Arguments translated;
  for (auto next = arguments.begin(); next != arguments.end();) {
    auto const& argument = *next++;
    if (!argument.starts_with("--microbenchmark.") && !argument.starts_with("--opencl.")) {
      translated.push_back(argument);
      continue;
    }
    auto const flag = argument.substr(0, argument.find('='));
    auto const name = ferry_name(flag);
    std::optional<std::string> value;
    if (flag != argument) {
      value = argument.substr(flag.size() + 1);
    } else if (next != arguments.end() && !next->starts_with("--")) {
      value = *next++;
    }

    if (flag == verbose) {
      if (parse_truth(value.value_or("true"))) translated.push_back(name);
    } else if (!value) {
      throw UsageError(flag + " needs a value");
    } else if (flag == device_name) {
      // In front, so that a --backend that is given wins.
      translated.insert(translated.begin(), "--backend=opencl");
      translated.insert(translated.end(), {name, device_selector(*value)});
    } else {
      translated.insert(translated.end(), {name, *value});
    }
  }
  return translated;
}

std::string jaybeams_help() {
  return "It also takes jaybeams' flags: --microbenchmark.test-case, .size, .iterations, .warmup-iterations\n"
         "and .verbose, and --opencl.device-name (part of a name, BESTCPU, BESTGPU or SYSTEM:DEFAULT).";
}

}  // namespace ferry
