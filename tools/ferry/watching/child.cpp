#include "tools/ferry/watching/child.hpp"

#include <array>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#include "base/clock.hpp"
#include "cli/console.hpp"

namespace ferry {
namespace {

/// What Ferry changes for itself, as it was before `main`.
struct StartingSignals {
  static constexpr auto changed = std::to_array({SIGPIPE, SIGXFSZ, SIGCHLD});

  StartingSignals() noexcept {
    sigprocmask(SIG_SETMASK, nullptr, &mask);
    for (std::size_t i = 0; i < changed.size(); ++i) sigaction(changed.at(i), nullptr, &actions.at(i));
  }

  void restore() const {
    for (std::size_t i = 0; i < changed.size(); ++i) sigaction(changed.at(i), &actions.at(i), nullptr);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
  }

  sigset_t mask{};
  std::array<struct sigaction, changed.size()> actions{};
};

StartingSignals const starting_signals;

/// All but those that stop a job, which must stop this process too, and those that its own writes raise.
sigset_t awaited_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (int const own : {SIGTSTP, SIGTTIN, SIGTTOU, SIGPIPE, SIGXFSZ}) sigdelset(&signals, own);
  return signals;
}

ProcessEnd end_from(int status) {
  if (WIFSIGNALED(status)) return {exit_code::signal_base + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

/// The kernel sends a terminal's signals to the child as well. Only a hang-up may go to a session's leader alone.
bool is_only_for_us(siginfo_t const& signal) {
  return signal.si_code != SI_KERNEL || (signal.si_signo == SIGHUP && getsid(0) == getpid());
}

}  // namespace

int end_as(ProcessEnd end) {
  if (end.signal == 0) return end.code;
  // A core file of Ferry's would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(end.signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, end.signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(end.signal);
  return end.code;
}

void stop_standing_in() { sigprocmask(SIG_SETMASK, &starting_signals.mask, nullptr); }

ChildProcess::ChildProcess(std::function<int()> const& body) {
  auto const signals = awaited_signals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  auto const parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "can't start a process");
  if (id_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(exit_code::failed);
  starting_signals.restore();
  try {
    _exit(body());
  } catch (...) {
    _exit(exit_code::failed);
  }
}

bool ChildProcess::reap() {
  while (true) {
    int status = 0;
    auto const ended = waitpid(-1, &status, WNOHANG);
    if (ended <= 0) return ended == 0;
    if (ended == id_) end_ = end_from(status);
  }
}

void ChildProcess::await_signal(Seconds limit) {
  auto const signals = awaited_signals();
  auto const whole = std::chrono::floor<std::chrono::seconds>(limit);
  timespec const timeout{whole.count(), std::chrono::floor<std::chrono::nanoseconds>(limit - whole).count()};
  siginfo_t signal{};
  if (sigtimedwait(&signals, &signal, &timeout) < 0 || signal.si_signo == SIGCHLD) return;
  told_to_stop_ |= signal.si_signo == SIGTERM || signal.si_signo == SIGHUP;
  // What the child sends to its own group must not come back to it.
  if (!end_ && is_only_for_us(signal) && signal.si_pid != id_) kill(id_, signal.si_signo);
}

std::optional<ProcessEnd> ChildProcess::wait_for(Seconds limit) {
  auto const deadline = steady_now() + limit;
  for (reap(); !end_ && limit > Seconds{}; limit = deadline - steady_now()) {
    await_signal(limit);
    reap();
  }
  return end_;
}

ProcessEnd ChildProcess::wait() {
  while (true) {
    if (auto const end = wait_for(std::chrono::hours(1))) return *end;
  }
}

bool ChildProcess::wait_for_descendants(Seconds limit) {
  // A signal that ended the child may still be pending here, and is dealt with.
  await_signal({});
  for (auto const deadline = steady_now() + limit; reap(); limit = deadline - steady_now()) {
    if (limit <= Seconds{}) return false;
    await_signal(limit);
  }
  return true;
}

}  // namespace ferry
