#include "tools/ferry/watching/program.hpp"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

#include <fmt/format.h>

#include "results/traced_command.hpp"

namespace ferry {
namespace {

/// Where Ferry's own flags end.
Arguments::const_iterator end_of_flags(Arguments const& arguments, Flags const& flags) {
  auto word = arguments.begin();
  while (word != arguments.end() && word->starts_with('-') && *word != "--") {
    auto const flag = std::ranges::find_if(flags, [&](Flag const& each) { return "--" + each.name == *word; });
    ++word;
    bool const takes_value = flag != flags.end() && !flag->value.empty();
    if (takes_value && word != arguments.end() && *word != "--") ++word;
  }
  return word;
}

/// A path that LD_PRELOAD can hold, which splits at spaces and colons.
std::string loadable_path(std::string const& library_name) {
  namespace fs = std::filesystem;
  auto path = (fs::read_symlink("/proc/self/exe").parent_path() / FERRY_LIBRARY_FOLDER / library_name)
                  .lexically_normal()
                  .string();
  if (!fs::exists(path)) throw Error(fmt::format("'{}' is missing; install Ferry with its libraries", path));
  if (path.find_first_of(" :$") == std::string::npos) return path;
  int const folder = open(fs::path(path).parent_path().c_str(), O_PATH | O_CLOEXEC);
  return fmt::format("/proc/{}/fd/{}/{}", getpid(), folder, library_name);
}

/// A setting or a whole command line may have been taken for the program, and may hold a secret.
std::string name_to_show(std::string const& program) {
  auto const end = program.find_first_of("=:; \t\n");
  if (end == std::string::npos || !may_be_more_than_a_name(program)) return program;
  return program.substr(0, end + 1) + "...";
}

}  // namespace

std::optional<Arguments> parse_program(Arguments const& arguments, Syntax const& syntax) {
  auto program = end_of_flags(arguments, syntax.flags);
  if (!parse_arguments({arguments.begin(), program}, syntax)) return std::nullopt;
  if (program != arguments.end() && *program == "--") ++program;
  if (program == arguments.end())
    throw UsageError(fmt::format("a program is needed, as in `{} -- python train.py`", syntax.program));
  return Arguments(program, arguments.end());
}

Injection::Injection(std::string const& library_name) : library_(loadable_path(library_name)) {
  append("LD_PRELOAD", library_);
  append("OPENCL_LAYERS", library_);
  // Or a program that was built with AddressSanitizer would refuse to start behind a preloaded library.
  append("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void Injection::audit_with(std::string const& library_name) { append("LD_AUDIT", loadable_path(library_name)); }

void Injection::append(char const* name, std::string const& value) {
  char const* const before = std::getenv(name);
  set(name, before != nullptr && *before != '\0' ? fmt::format("{}:{}", before, value) : value);
}

NotStarted::NotStarted(std::string const& program, int error)
    : Error(fmt::format("can't start '{}': {}", name_to_show(program), std::generic_category().message(error))),
      code_(error == ENOENT ? 127 : 126) {}

ChildProcess start_program(Arguments command, Injection const& injection) {
  std::vector<char*> words;
  for (auto& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  // It closes without a word when the program starts.
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) throw NotStarted(command.front(), errno);
  ChildProcess child([&] {
    for (auto const& [name, value] : injection.variables()) setenv(name.c_str(), value.c_str(), 1);
    execvp(words.front(), words.data());
    int const error = errno;
    return static_cast<int>(write(failure[1], &error, sizeof error));
  });
  close(failure[1]);
  int error = 0;
  bool const failed = read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  if (failed) throw NotStarted(command.front(), error);
  return child;
}

}  // namespace ferry
