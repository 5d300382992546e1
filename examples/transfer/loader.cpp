// Loads weights from a file, and then works through batches while the next one arrives. It runs on either backend.

#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <vector>

#include <ferry/backends.hpp>
#include <ferry/pinned_pool.hpp>
#include <ferry/transfer.hpp>

namespace {

constexpr std::uint64_t bytes = 4 << 20;
using Batch = std::vector<std::uint8_t>;

bool holds(ferry::View host, Batch const& batch) {
  return std::ranges::equal(std::span(host.data(), host.size), std::as_bytes(std::span(batch)));
}

bool run_batches(ferry::Device& device, ferry::Transfer& transfer, std::vector<Batch> const& batches) {
  auto const queue = device.make_queue();
  std::array const inputs{device.allocate(ferry::MemoryKind::device, bytes),
                          device.allocate(ferry::MemoryKind::device, bytes)};
  auto const output = device.allocate(ferry::MemoryKind::device, batches.size() * bytes);
  // This stands for your kernels.
  auto const compute = [&](std::size_t step) {
    queue->copy(inputs[step % 2].view(), output.view().slice(step * bytes, bytes));
  };

  auto const start_upload = [&](std::size_t step) {
    return transfer.copy_async(*queue, ferry::host_view(batches[step]), inputs[step % 2].view());
  };
  auto arriving = start_upload(0);
  for (std::size_t step = 0; step < batches.size(); ++step) {
    // Started first, the next upload follows the last step's work, which read its buffer, and runs beside this step's.
    auto const next = step + 1 < batches.size() ? start_upload(step + 1) : ferry::PendingCopy();
    arriving.order_before(*queue);
    compute(step);
    arriving = next;
  }

  auto const last = output.view().slice((batches.size() - 1) * bytes, bytes);
  ferry::PinnedPool pool(device.shared_from_this(), 1 << 30);  // it pins at most 1 GiB
  auto const result = pool.take(last.size);                    // goes back to the pool at its end
  transfer.copy_async(*queue, last, result.view()).wait();
  return holds(result.view(), batches.back());
}

bool load_weights(ferry::Device& device, ferry::Transfer& transfer, Batch const& content) {
  std::shared_ptr<std::FILE> const stream(std::tmpfile(), std::fclose);
  std::fwrite(content.data(), 1, content.size(), stream.get());
  std::fflush(stream.get());
  int const descriptor = fileno(stream.get());
  auto const queue = device.make_queue();
  auto const weights = device.allocate(ferry::MemoryKind::device, bytes - 4096);
  auto const biases = device.allocate(ferry::MemoryKind::device, 4096);

  ferry::SourceFile const file(descriptor);  // or its path
  std::vector<ferry::FilePart> const parts{{.offset = 0, .target = biases.view()}, {4096, weights.view()}};
  transfer.copy(*queue, file, parts);

  Batch back(bytes);
  auto const host = ferry::host_view(back);
  std::vector<ferry::ViewPair> const pairs{{.source = biases.view(), .target = host.slice(0, 4096)},
                                           {weights.view(), host.slice(4096, bytes - 4096)}};
  transfer.copy(*queue, pairs);
  queue->finish();
  return back == content;
}

}  // namespace

int main() try {
  std::vector<Batch> batches(5, Batch(bytes));
  std::uint8_t first = 0;
  for (auto& batch : batches) std::iota(batch.begin(), batch.end(), ++first);

  auto const device = ferry::open_device();
  ferry::Transfer transfer(device);
  bool const right = load_weights(*device, transfer, batches[0]) && run_batches(*device, transfer, batches);
  std::cout << (right ? "The file and the batches arrived\n" : "the data changed\n");
  return right ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
