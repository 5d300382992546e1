#include "base/forks.hpp"

#include <atomic>
#include <pthread.h>

#include <fmt/format.h>

#include <ferry/error.hpp>

namespace ferry {
namespace {

/// The forks that led to this process. Reading it costs no system call, as getpid would on every copy.
std::atomic<unsigned> forks_so_far = 0;

}  // namespace

ProcessMark::ProcessMark() : forks_(forks_so_far) {
  [[maybe_unused]] static int const registered = pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
}

bool ProcessMark::forked() const { return forks_ != forks_so_far; }

void ProcessMark::refuse_if_forked(std::string_view event) const {
  if (!forked()) return;
  throw UsageError(fmt::format("{} before a fork, and can't be used in the child; fork first, or spawn", event));
}

}  // namespace ferry
