#include "common/shared_memory.hpp"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace ferry::trace {
namespace {

void* map_shared(int descriptor, std::size_t size) {
  void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (data == MAP_FAILED) return nullptr;
  madvise(data, size, MADV_DONTDUMP);
  return data;
}

}  // namespace

SharedMemory::SharedMemory(std::size_t size) : size_(size), descriptor_(memfd_create("ferry", MFD_CLOEXEC)) {
  if (descriptor_ >= 0 && ftruncate(descriptor_, static_cast<off_t>(size)) == 0) data_ = map_shared(descriptor_, size);
  if (data_ != nullptr) return;
  int const error = errno;
  close(descriptor_);
  throw std::system_error(error, std::generic_category(), "can't make memory to share with the program");
}

SharedMemory::~SharedMemory() {
  munmap(data_, size_);
  close(descriptor_);
}

std::string SharedMemory::address() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

void* join_shared_memory(char const* variable, std::size_t size) {
  char const* const address = std::getenv(variable);
  // Once Ferry has ended, another process may have its id, and any file at that address.
  struct stat file {};
  if (address == nullptr || stat(address, &file) != 0) return nullptr;
  if (!S_ISREG(file.st_mode) || static_cast<std::size_t>(file.st_size) != size) return nullptr;

  int const descriptor = open(address, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  void* const data = map_shared(descriptor, size);
  close(descriptor);
  return data;
}

}  // namespace ferry::trace
