// Usage: copy_cost [RESULTS.json]

#include <iostream>

#include <ferry/backends.hpp>
#include <ferry/cost.hpp>

int main(int argc, char** argv) try {
  using Microseconds = std::chrono::duration<double, std::micro>;
  auto const device = ferry::open_device();

  auto const [upload, download] = ferry::measure_copy(device, 65536);
  std::cout << "64 KiB: up in " << Microseconds(upload.typical).count() << " µs, down in "
            << Microseconds(download.typical).count() << " µs\n";

  auto const model =
      argc > 1 ? ferry::CostModel::from(ferry::read_report(argv[1])) : ferry::CostModel::calibrate(device);
  auto const there = model.predict(ferry::Direction::upload, 100'000'000, ferry::MemoryKind::pageable);
  auto const back = model.predict(ferry::Direction::download, 4000);
  std::cout << "Offloading a sum over 100 MB pays if it saves " << Microseconds(there + back).count() << " µs\n";
} catch (ferry::Error const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
