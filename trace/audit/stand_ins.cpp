// These run on the program's threads, but beside a C library that knows nothing of those. So they use none of it.

#include "audit/stand_ins.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <cuda.h>

namespace ferry::trace {
namespace {

using Way = DriverCopy::Way;

struct Call {
  std::string_view exported;
  std::string_view asked;  ///< of cuGetProcAddress
  Way way;
  bool has_stream;
  bool per_thread;  ///< what its null stream means
};

constexpr auto calls = std::to_array<Call>({
    {"cuMemcpy", "cuMemcpy", Way::by_addresses, false, false},
    {"cuMemcpy_ptds", "cuMemcpy", Way::by_addresses, false, true},
    {"cuMemcpyAsync", "cuMemcpyAsync", Way::by_addresses, true, false},
    {"cuMemcpyAsync_ptsz", "cuMemcpyAsync", Way::by_addresses, true, true},
    {"cuMemcpyHtoD_v2", "cuMemcpyHtoD", Way::upload, false, false},
    {"cuMemcpyHtoD_v2_ptds", "cuMemcpyHtoD", Way::upload, false, true},
    {"cuMemcpyHtoDAsync_v2", "cuMemcpyHtoDAsync", Way::upload, true, false},
    {"cuMemcpyHtoDAsync_v2_ptsz", "cuMemcpyHtoDAsync", Way::upload, true, true},
    {"cuMemcpyDtoH_v2", "cuMemcpyDtoH", Way::download, false, false},
    {"cuMemcpyDtoH_v2_ptds", "cuMemcpyDtoH", Way::download, false, true},
    {"cuMemcpyDtoHAsync_v2", "cuMemcpyDtoHAsync", Way::download, true, false},
    {"cuMemcpyDtoHAsync_v2_ptsz", "cuMemcpyDtoHAsync", Way::download, true, true},
});

/// The driver's own, for each of those.
std::array<std::atomic<void*>, calls.size()> own_copies{};

bool was_rerouted(Call const& call, void* target, void const* source, std::size_t size, CUstream stream = nullptr) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own constants
  if (stream == nullptr) stream = call.per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  auto* const take = reroute.load();
  return take != nullptr && take({target, source, size, call.way, stream});
}

template <std::size_t index, typename... Stream>
CUresult copy(void* target, void const* source, std::size_t size, Stream... stream) {
  if (was_rerouted(calls[index], target, source, size, stream...)) return CUDA_SUCCESS;
  auto* const own = reinterpret_cast<decltype(copy<index, Stream...>)*>(own_copies[index].load());
  return own(target, source, size, stream...);
}

template <std::size_t... index>
void* copy_number(std::size_t number, std::index_sequence<index...> /*all*/) {
  std::array const all{calls[index].has_stream ? reinterpret_cast<void*>(copy<index, CUstream>)
                                               : reinterpret_cast<void*>(copy<index>)...};
  return all[number];
}

template <typename Test>
void* stand_in_for_copy(void* own, Test is_meant) {
  auto const number = static_cast<std::size_t>(std::ranges::find_if(calls, is_meant) - calls.begin());
  if (number == calls.size()) return own;
  own_copies[number] = own;
  return copy_number(number, std::make_index_sequence<calls.size()>());
}

/// cuGetProcAddress, through which a runtime finds every other call. Since CUDA 12 it also gives a status.
template <typename... Status>
class Finder {
 public:
  static void* stand_in_for(void* own) {
    own_ = reinterpret_cast<Find*>(own);
    return reinterpret_cast<void*>(find);
  }

 private:
  using Find = CUresult(char const* name, void** found, int version, cuuint64_t flags, Status...);

  static constexpr int with_wide_sizes = 3020;
  static constexpr int with_thread_streams = 7000;
  static constexpr int with_status = 12000;

  /// A later CUDA may give the same name other arguments.
  static bool is_as_in(int known_version, char const* name, void* found, int version, cuuint64_t flags) {
    void* known = nullptr;
    return version <= known_version ||
           (own_.load()(name, &known, known_version, flags, Status{}...) == CUDA_SUCCESS && known == found);
  }

  static CUresult find(char const* name, void** found, int version, cuuint64_t flags, Status... status) {
    auto const result = own_.load()(name, found, version, flags, status...);
    if (result != CUDA_SUCCESS || *found == nullptr) return result;

    std::string_view const asked = name;
    if (asked == "cuGetProcAddress" && is_as_in(with_status, name, *found, version, flags)) {
      *found = trace::stand_in_for(version >= with_status ? "cuGetProcAddress_v2" : asked, *found);
    } else if (asked.starts_with("cuMemcpy") && version >= with_wide_sizes &&
               is_as_in(with_thread_streams, name, *found, version, flags)) {
      bool const per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
      *found = stand_in_for_copy(
          *found, [&](Call const& call) { return call.asked == asked && call.per_thread == per_thread; });
    }
    return result;
  }

  static inline std::atomic<Find*> own_ = nullptr;
};

}  // namespace

void* stand_in_for(std::string_view name, void* own) {
  if (name == "cuGetProcAddress") return Finder<>::stand_in_for(own);
  if (name == "cuGetProcAddress_v2") return Finder<void*>::stand_in_for(own);
  return stand_in_for_copy(own, [&](Call const& call) { return call.exported == name; });
}

}  // namespace ferry::trace
