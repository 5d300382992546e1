#define CL_TARGET_OPENCL_VERSION 120

#include "spoiling.hpp"

#include <cstring>
#include <dlfcn.h>
#include <map>
#include <vector>

namespace ferry::test {
namespace {

#define LOADERS_OWN(name) (reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)))

/// Each view is two: a buffer and an offset.
std::map<std::pair<cl_kernel, cl_uint>, void*>& arguments() {
  static std::map<std::pair<cl_kernel, cl_uint>, void*> all;
  return all;
}

void change_words(cl_command_queue queue, void* buffer, std::size_t offset, std::size_t count, auto const& change) {
  std::vector<cl_ulong> words(count);
  auto* const memory = static_cast<cl_mem>(buffer);
  LOADERS_OWN(clEnqueueReadBuffer)(queue, memory, CL_TRUE, offset, 8 * count, words.data(), 0, nullptr, nullptr);
  for (auto& word : words) word = change(word);
  LOADERS_OWN(clEnqueueWriteBuffer)(queue, memory, CL_TRUE, offset, 8 * count, words.data(), 0, nullptr, nullptr);
}

}  // namespace

void note_argument(cl_kernel kernel, cl_uint index, std::size_t size, void const* value) {
  if (value != nullptr && size == sizeof(void*)) std::memcpy(&arguments()[{kernel, index}], value, size);
}

void skew_answers(cl_command_queue queue, cl_kernel kernel) {
  auto* const buffer = arguments().at({kernel, 4});
  auto const offset = reinterpret_cast<std::size_t>(arguments().at({kernel, 5}));
  std::size_t size = 0;
  LOADERS_OWN(clGetMemObjectInfo)(static_cast<cl_mem>(buffer), CL_MEM_SIZE, sizeof size, &size, nullptr);
  change_words(queue, buffer, offset, (size - offset) / 8, [](cl_ulong word) { return word ^ 1U; });
}

void stick_bit(cl_command_queue queue, cl_kernel kernel) {
  static auto* const buffer = arguments().at({kernel, 0});
  if (buffer != arguments().at({kernel, 0})) return;
  change_words(queue, buffer, 26U << 20U, 1, [](cl_ulong word) { return word | 8U; });
}

}  // namespace ferry::test
