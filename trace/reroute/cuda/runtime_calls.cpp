// Preloaded, these take the place of the shared CUDA runtime's copies.
//
// A process may have two versions of the runtime, each with its own state. So each call exists once for each version,
// and goes on to that one. Ferry's own runtime is linked statically, and its calls never come here.

#include "inside/loaded.hpp"
#include "reroute/cuda/reroute.hpp"

namespace ferry::trace {
namespace {

/// The program's runtime may have been loaded privately, and under any file name, as a wheel's is.
template <typename Function>
Function* in_runtime(char const* name, char const* version) {
  for (auto const& library : loaded_libraries("libcudart")) {
    if (void* const symbol = find_loaded(library, name, version)) return reinterpret_cast<Function*>(symbol);
  }
  // A library that was linked without a runtime names no version, and arrives at the oldest one's call.
  for (auto const* const wanted : {version, static_cast<char const*>(nullptr)}) {
    for (auto const& library : loaded_libraries()) {
      if (library.find("libferry_boost") != std::string::npos) continue;
      if (void* const symbol = find_loaded(library, name, wanted)) return reinterpret_cast<Function*>(symbol);
    }
  }
  return [](auto... /*arguments*/) { return cudaErrorSharedObjectSymbolNotFound; };
}

}  // namespace
}  // namespace ferry::trace

// `null_stream` is what a stream of 0 means to that call.
#define FERRY_BLOCKING_COPY(name, major, version, null_stream)                                                     \
  extern "C" [[gnu::visibility("default")]] cudaError_t ferry_##name##_##major(void* target, void const* source,   \
                                                                               size_t size, cudaMemcpyKind kind) { \
    static auto* const own = ferry::trace::in_runtime<decltype(cudaMemcpy)>(#name, version);                       \
    if (ferry::trace::reroute({target, source, size, kind, null_stream})) return cudaSuccess;                      \
    return own(target, source, size, kind);                                                                        \
  }                                                                                                                \
  __asm__(".symver ferry_" #name "_" #major "," #name "@" version);

#define FERRY_STREAM_COPY(name, major, version, null_stream)                                      \
  extern "C" [[gnu::visibility("default")]] cudaError_t ferry_##name##_##major(                   \
      void* target, void const* source, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {  \
    static auto* const own = ferry::trace::in_runtime<decltype(cudaMemcpyAsync)>(#name, version); \
    auto* const meant = stream != nullptr ? stream : (null_stream);                               \
    if (ferry::trace::reroute({target, source, size, kind, meant})) return cudaSuccess;           \
    return own(target, source, size, kind, stream);                                               \
  }                                                                                               \
  __asm__(".symver ferry_" #name "_" #major "," #name "@" version);

#define FERRY_RUNTIME(major, version)                                       \
  FERRY_BLOCKING_COPY(cudaMemcpy, major, version, cudaStreamLegacy)         \
  FERRY_BLOCKING_COPY(cudaMemcpy_ptds, major, version, cudaStreamPerThread) \
  FERRY_STREAM_COPY(cudaMemcpyAsync, major, version, cudaStreamLegacy)      \
  FERRY_STREAM_COPY(cudaMemcpyAsync_ptsz, major, version, cudaStreamPerThread)

// exports.map has these versions too.
FERRY_RUNTIME(11, "libcudart.so.11.0")
FERRY_RUNTIME(12, "libcudart.so.12")
FERRY_RUNTIME(13, "libcudart.so.13")
