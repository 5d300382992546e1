#include <iostream>
#include <numeric>
#include <vector>

#include <ferry/opencl.hpp>
#include <ferry/transfer.hpp>

// After <ferry/opencl.hpp>, which chooses the OpenCL version.
#include <boost/compute/system.hpp>

int main() try {
  // What your program has already.
  std::vector<int> data(16 << 20);
  std::vector<int> back(data.size());
  std::iota(data.begin(), data.end(), 0);
  auto& own_queue = boost::compute::system::default_queue();
  boost::compute::buffer const buffer(own_queue.get_context(), data.size() * sizeof(int));

  auto const device = ferry::opencl::device(own_queue);
  auto const queue = ferry::opencl::adopt(*device, own_queue);
  ferry::Transfer transfer(device);

  // Many pieces in one call: here the two halves change places on the way up, and again on the way down.
  auto const half = buffer.size() / 2;
  std::vector<ferry::Piece> const pieces{{.source = 0, .target = half, .size = half}, {half, 0, half}};
  auto const route = transfer.copy(*queue, ferry::host_view(data), ferry::opencl::view(buffer), pieces);
  transfer.copy(*queue, ferry::opencl::view(buffer), ferry::host_view(back), pieces);
  queue->finish();

  std::cout << "The route was " << to_string(route) << '\n';
  std::cout << (back == data ? "64 MiB went there and back\n" : "the data changed\n");
  return back == data ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
