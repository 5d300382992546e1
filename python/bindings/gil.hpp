#pragma once

#include <nanobind/nanobind.h>

namespace ferry::python {

/// Releases the GIL for a scope. With nanobind's own, a daemon thread would abort the process as Python exits.
class GilReleased {
 public:
  GilReleased();
  GilReleased(GilReleased const&) = delete;
  ~GilReleased();

 private:
  PyThreadState* state_;
};

using WithoutGil = nanobind::call_guard<GilReleased>;

/// For a thread that has released the GIL. Runs Python's signal handlers, and throws what they raise.
void check_signals();

/// Has Python's exit wait a little for daemon threads to leave such scopes, before the drivers shut down under them.
void await_threads_at_exit();

}  // namespace ferry::python
