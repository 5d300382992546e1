#pragma once

#include <cstddef>
#include <string>

// How `ferry trace` and `ferry boost` hear from a program: through memory that all its processes map. So what a process
// has written outlasts its crash, and no file is left behind.

namespace ferry::trace {

/// Zeroed memory, whose pages are taken only when they are written.
class SharedMemory {
 public:
  /// Throws std::system_error.
  explicit SharedMemory(std::size_t size);
  SharedMemory(SharedMemory const&) = delete;
  ~SharedMemory();

  [[nodiscard]] void* data() const { return data_; }
  /// For the variable that `join_shared_memory` reads. A process may close the descriptors that it inherits.
  [[nodiscard]] std::string address() const;

 private:
  std::size_t size_;
  int descriptor_;
  void* data_ = nullptr;
};

/// The memory that the variable names, mapped for the life of the process. Null if there is none of that size.
void* join_shared_memory(char const* variable, std::size_t size);

}  // namespace ferry::trace
