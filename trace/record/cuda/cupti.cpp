#include "record/cuda/cupti.hpp"

#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>

#include "inside/loaded.hpp"

namespace ferry::trace {

std::vector<std::string> Cupti::candidates() {
  namespace fs = std::filesystem;
  if (char const* const chosen = std::getenv("FERRY_CUPTI")) return {chosen};
  // Two copies in one process would fight over the driver.
  if (auto loaded = loaded_libraries("libcupti"); !loaded.empty()) return loaded;

  std::vector<fs::path> folders;
  // PyPI's packages have it beside the runtime, or in a folder beside that one's.
  for (fs::path const runtime : loaded_libraries("libcudart")) {
    folders.push_back(runtime.parent_path());
    folders.push_back(runtime.parent_path() / "../../cuda_cupti/lib");
  }
  folders.emplace_back();
  for (char const* const toolkit : {static_cast<char const*>(std::getenv("CUDA_HOME")), "/usr/local/cuda"}) {
    if (toolkit == nullptr) continue;
    folders.push_back(fs::path(toolkit) / "lib64");
    folders.push_back(fs::path(toolkit) / "extras/CUPTI/lib64");
  }

  std::vector<std::string> paths;
  for (auto const& folder : folders) {
    for (auto const* name : {"libcupti.so.13", "libcupti.so.12"}) paths.push_back(folder / name);
  }
  return paths;
}

template <typename Function>
Function* Cupti::find(char const* name) {
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  complete = complete && symbol != nullptr;
  return reinterpret_cast<Function*>(symbol);
}

#define FERRY_FROM_CUPTI(name) find<decltype(name)>(#name)

Cupti::Cupti(std::string const& path)
    : library(dlopen(path.c_str(), RTLD_NOW)),
      subscribe(FERRY_FROM_CUPTI(cuptiSubscribe)),
      unsubscribe(FERRY_FROM_CUPTI(cuptiUnsubscribe)),
      callback_name(FERRY_FROM_CUPTI(cuptiGetCallbackName)),
      enable_callback(FERRY_FROM_CUPTI(cuptiEnableCallback)),
      callback_state(FERRY_FROM_CUPTI(cuptiGetCallbackState)),
      timestamp(FERRY_FROM_CUPTI(cuptiGetTimestamp)),
      register_buffers(FERRY_FROM_CUPTI(cuptiActivityRegisterCallbacks)),
      enable_records(FERRY_FROM_CUPTI(cuptiActivityEnable)),
      dump_records(FERRY_FROM_CUPTI(cuptiActivityEnableAndDump)),
      next_record(FERRY_FROM_CUPTI(cuptiActivityGetNextRecord)),
      dropped_records(FERRY_FROM_CUPTI(cuptiActivityGetNumDroppedRecords)),
      flush(FERRY_FROM_CUPTI(cuptiActivityFlushAll)) {}

}  // namespace ferry::trace
