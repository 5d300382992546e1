#ifdef WITH_TRANSFER
#include <ferry/backends.hpp>
#include <ferry/transfer.hpp>
#endif

int main() {
#ifdef WITH_TRANSFER
  auto const device = ferry::open_device();
  auto const queue = device->make_queue();
  auto const remote = device->allocate(ferry::MemoryKind::device, 3 * sizeof(int));
  std::vector<int> const data{1, 2, 3};
  std::vector<int> back(3);
  ferry::Transfer transfer(device);
  transfer.copy(*queue, ferry::host_view(data), remote.view());
  transfer.copy(*queue, remote.view(), ferry::host_view(back));
  queue->finish();
  return back == data ? 0 : 1;
#endif
}
