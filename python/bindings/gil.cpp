#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#include <ferry/error.hpp>

namespace ferry::python {
namespace {

std::atomic<int> threads_without_gil = 0;
std::atomic<bool> exiting = false;

void await_threads() {
  using namespace std::chrono_literals;
  exiting = true;
  auto const deadline = std::chrono::steady_clock::now() + 5s;
  while (threads_without_gil > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

}  // namespace

GilReleased::GilReleased() : state_(PyEval_SaveThread()) { ++threads_without_gil; }

GilReleased::~GilReleased() {
  --threads_without_gil;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is exiting, and has cancelled this thread, which can't unwind without the GIL.
    for (;;) pause();
  }
}

void check_signals() {
  if (exiting) throw Error("Python is exiting");
  // No other thread runs the handlers.
  if (syscall(SYS_gettid) != getpid()) return;
  nanobind::gil_scoped_acquire const gil;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

void await_threads_at_exit() {
  Py_AtExit(await_threads);
  pthread_atfork(nullptr, nullptr, [] { threads_without_gil = 0; });
}

}  // namespace ferry::python
