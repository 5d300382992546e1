#include <iostream>
#include <numeric>
#include <vector>

#include <ferry/cuda.hpp>
#include <ferry/transfer.hpp>

int main() try {
  // What your program has already.
  std::vector<int> data(16 << 20);
  std::vector<int> back(data.size());
  std::iota(data.begin(), data.end(), 0);
  auto const bytes = data.size() * sizeof(int);
  void* pointer = nullptr;
  cudaStream_t stream = nullptr;
  ferry::cuda::check(cudaMalloc(&pointer, bytes), "cudaMalloc");
  ferry::cuda::check(cudaStreamCreate(&stream), "cudaStreamCreate");

  auto const device = ferry::cuda::device(0);
  auto const queue = ferry::cuda::adopt(*device, stream);
  ferry::Transfer transfer(device);  // keep it: it holds the threads and the staging memory

  transfer.copy(*queue, ferry::host_view(data), ferry::cuda::view(pointer, bytes));
  transfer.copy(*queue, ferry::cuda::view(pointer, bytes), ferry::host_view(back));
  queue->finish();

  std::cout << (back == data ? "64 MiB went there and back\n" : "the data changed\n");
  return back == data ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
