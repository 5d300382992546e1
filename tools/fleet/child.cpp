#include "child.hpp"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/strings.hpp"
#include "cli/console.hpp"
#include "measure/context.hpp"
#include "results/trouble.hpp"

namespace ferry::fleet {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

pid_t spawn(Arguments arguments, fs::path const& log) {
  std::vector<char*> argv;
  for (auto& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  // A child that can't be killed must not hold the launcher's pipes open.
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  int const error = posix_spawn(&child, "/proc/self/exe", &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "can't start the doctor");
  return child;
}

std::optional<int> wait_for(pid_t child, Seconds limit) {
  for (auto const start = steady_now(); steady_now() - start < limit; std::this_thread::sleep_for(20ms)) {
    if (int status = 0; waitpid(child, &status, WNOHANG) != 0) return status;
  }
  return std::nullopt;
}

/// Hands on what the child has saved, at first each second and later less often.
std::optional<int> follow(pid_t child, fs::path const& file, Examination const& examination) {
  auto const start = steady_now();
  for (Seconds elapsed{}; elapsed < examination.deadline; elapsed = steady_now() - start) {
    auto const pause = std::clamp<Seconds>(elapsed / 10, 1s, 60s);
    if (auto const status = wait_for(child, std::min(pause, examination.deadline - elapsed))) return status;
    if (fs::exists(file)) examination.unfinished(read_report(file));
  }
  return std::nullopt;
}

/// Its own last message, which follows any progress lines.
std::string last_words(fs::path const& log) {
  std::string words;
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("ferry-fleet: ")) {
      words = line.substr(line.find(':'));
    } else if (line.starts_with(' ') && !words.empty()) {
      words += fmt::format("{} {}", words.ends_with(':') ? "" : ";", trim(line));
    }
  }
  return words.size() > 400 ? words.substr(0, 400) + "..." : words;
}

void examine(Examination const& examination, fs::path const& folder, Report& report) {
  auto arguments = examination.flags;
  auto const file = folder / "results.json";
  arguments.insert(arguments.begin(), {"ferry-fleet", std::string(child_word), "--output", file});
  auto const child = spawn(arguments, folder / "log");
  auto const status = follow(child, file, examination);
  // The first signal lets it save. One that is stuck in the kernel ignores both, and is left behind.
  if (!status && kill(child, SIGTERM) == 0 && !wait_for(child, 2s) && kill(child, SIGKILL) == 0) wait_for(child, 1s);

  if (fs::exists(file)) report = read_report(file);
  auto& trouble = report.context.trouble;
  if (!status) {
    trouble = make_trouble(FindingCode::no_response,
                           fmt::format("It gave no answer in {:g} s (--deadline).", examination.deadline.count()));
  } else if (WIFSIGNALED(*status)) {
    trouble =
        make_trouble(FindingCode::no_response, fmt::format("Measuring crashed with signal {} ({}){}", WTERMSIG(*status),
                                                           strsignal(WTERMSIG(*status)), last_words(folder / "log")));
  } else if (!fs::exists(file) && WEXITSTATUS(*status) == exit_code::nothing) {
    trouble = make_trouble(FindingCode::device_missing, "It could not measure" + last_words(folder / "log"));
  } else if (!report.complete) {
    trouble = make_trouble(FindingCode::no_response, "Measuring ended early" + last_words(folder / "log"));
  }
}

}  // namespace

Report examine_in_child(Examination const& examination) {
  Report report{.context = new_context({})};
  try {
    auto folder = (fs::temp_directory_path() / "ferry-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "can't make " + folder);
    Scope const cleaning(nullptr, [&](void*) {
      std::error_code ignored;
      fs::remove_all(folder, ignored);
    });
    examine(examination, folder, report);
  } catch (std::exception const& error) {
    report.context.trouble =
        make_trouble(FindingCode::no_response, fmt::format("It could not measure: {}", error.what()));
  }
  return report;
}

}  // namespace ferry::fleet
