#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ferry/results.hpp>

/// What nvbandwidth's text and its JSON both come to.
namespace ferry::nvbandwidth {

struct Test {
  std::string name;
  /// Of all its matrices, one after another. A cell that was not measured is empty.
  std::vector<std::vector<std::optional<double>>> rows{};
  Status status = Status::ok;
  std::string reason{};
};

struct Run {
  std::string version{};
  std::string driver{};
  std::string host{};
  std::vector<std::string> devices{};  ///< "0: NVIDIA A10 (00000000:34:00)"
  std::vector<Test> tests{};
  std::string error{};
  bool small_buffer = false;
};

/// Throws UsageError.
Report to_report(Run const& run);

/// Its warning that the buffer is below its default size.
inline constexpr std::string_view small_buffer_note = "buffer size that is smaller";

}  // namespace ferry::nvbandwidth
