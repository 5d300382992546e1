#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace ferry {

/// The base of everything that Ferry throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad flag, argument or input. The message names the cause and the valid choices.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// No device matches the request. The message says what to install or change.
class NoDevice : public Error {
 public:
  using Error::Error;
};

/// The device or host can't do what was asked. Thrown inside a case, it skips that case.
class Unsupported : public Error {
 public:
  using Error::Error;
};

class OutOfMemory : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

/// A check found other data than it expected. The message names the first bad byte or element.
class WrongData : public Error {
 public:
  using Error::Error;
};

class DriverError : public Error {
 public:
  DriverError(std::string_view operation, int status, std::string_view meaning)
      : Error(std::string(operation) + " failed: " + std::string(meaning) + " (" + std::to_string(status) + ")"),
        status_(status) {}

  /// The `cudaError_t` or `cl_int`.
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

}  // namespace ferry
