#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace ferry::test {

/// The fault that FERRY_FAULT asks for, as KIND:N, or KIND:N:CALL to count only the calls of that name.
/// FERRY_LATER_FAULT may add a hang or a crash.
///
///   fail, hang, crash   at the Nth call
///   freeze              the Nth call takes two seconds
///   flip                one bit of what the Nth upload or download delivers is wrong
///   lose                the Nth call fails, and so does every later one
///   starve              the Nth call finds no host memory
///   radeon              from the Nth on, a device poses as AMD's GPU, and its platform is listed twice
///   drop, short         the Nth copy or kernel does nothing, or the Nth copy leaves out its last byte
///   fewer               each launch of the kernel CALL leaves out its last group
///   less                a kernel's u64 argument is always one less; CALL is KERNEL.N, counted from 0
///   skew                from the Nth launch of the kernel CALL on, every answer in its third view has a wrong bit
///   stick               from the Nth launch of the kernel CALL on, a bit 26 MiB into that launch's first view is 1
///   slow                from the Nth on, each copy takes a little longer
///   serial              from the Nth on, calls take turns, for a runtime that is not safe with threads
///
/// When it strikes, it adds the line "fault FERRY_FAULT CALL" to the file FERRY_FAULT_LOG, or else to standard error.
/// With an N of 0 it never strikes, and adds that line for each call that it counts. Of polls, only the first counts.
class Fault {
 public:
  explicit Fault(char const* variable);

  [[nodiscard]] bool is(std::string_view kind) const { return kind == kind_; }
  /// Counts the call, if the fault is of this kind.
  bool strikes(std::string_view kind, std::string_view call);

 private:
  void log(std::string_view call) const;

  std::string text_;
  std::string kind_;
  long number_ = 0;
  std::string call_;
  std::atomic<long> counted_ = 0;
  std::atomic<bool> has_polled_ = false;
};

}  // namespace ferry::test
