#pragma once

#include <cuda_runtime_api.h>

#include "scenes.hpp"

// The memory and streams that these make last as long as the process.

namespace scenes {

inline void ok(cudaError_t status, int line = __builtin_LINE()) { require(status == cudaSuccess, line); }

inline char* on_device(std::size_t size) {
  void* memory = nullptr;
  ok(cudaMalloc(&memory, size));
  return static_cast<char*>(memory);
}

inline char* pinned(std::size_t size) {
  void* memory = nullptr;
  ok(cudaMallocHost(&memory, size));
  return static_cast<char*>(memory);
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  ok(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaGraphExec_t captured(cudaStream_t stream, std::function<void()> const& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  ok(cudaStreamEndCapture(stream, &graph));
  ok(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return ready;
}

}  // namespace scenes
