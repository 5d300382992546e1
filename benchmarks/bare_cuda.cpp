#include <ferry/cuda.hpp>

#include "bare.hpp"
#include "base/pages.hpp"
#include "measure/runner/payload.hpp"

namespace ferry::bench {

using cuda::check;

Contender bare_cuda(Device& device, BareCopy const& copy) {
  check(cudaSetDevice(cuda::ordinal(device)), "cudaSetDevice");
  return [copy] {
    auto const pages = map_pages(copy.size);
    void* host = pages.get();
    void* remote = nullptr;
    cudaStream_t stream = nullptr;
    if (copy.pinned) check(cudaMallocHost(&host, copy.size), "cudaMallocHost");
    check(cudaMalloc(&remote, copy.size), "cudaMalloc");
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
    generate_payload(1, 0, {static_cast<std::byte*>(host), copy.size});
    check(cudaMemcpy(remote, host, copy.size, cudaMemcpyHostToDevice), "cudaMemcpy");

    auto const once = [&] {
      check(copy.upload ? cudaMemcpyAsync(remote, host, copy.size, cudaMemcpyHostToDevice, stream)
                        : cudaMemcpyAsync(host, remote, copy.size, cudaMemcpyDeviceToHost, stream),
            "cudaMemcpyAsync");
      check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
    };
    time_calls(copy.samples, once);
    auto const time = time_calls(copy.samples, once);
    check(cudaStreamDestroy(stream), "cudaStreamDestroy");
    check(cudaFree(remote), "cudaFree");
    if (copy.pinned) check(cudaFreeHost(host), "cudaFreeHost");
    return time;
  };
}

void cuda_batch([[maybe_unused]] Queue& queue, View source, View target, std::span<Piece const> pieces) {
  std::vector<void*> targets;
  std::vector<void*> sources;
  std::vector<std::size_t> sizes;
  for (auto const& piece : pieces) {
    targets.push_back(cuda::pointer<char>(target) + piece.target);
    sources.push_back(cuda::pointer<char>(source) + piece.source);
    sizes.push_back(piece.size);
  }
#if CUDART_VERSION >= 13000
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  std::size_t from = 0;
  check(cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(), sizes.size(), &attributes, &from, 1,
                             cuda::stream(queue)),
        "cudaMemcpyBatchAsync");
#else
  throw Unsupported("this comparison needs CUDA 13");
#endif
}

}  // namespace ferry::bench
