#include "shared_memory.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {

SharedMemoryWork::SharedMemoryWork(Device& device)
    : kernel_(device.kernel("test_shared")), grid_(grid_per_unit(device, kernel_, is_cpu(device) ? 256 : 1024)) {
  // NVIDIA's OpenCL counts a few bytes of its own against the limit.
  constexpr std::uint64_t left_over = 16;
  auto const most = kernel_.max_shared_bytes() - (device.info().backend == "opencl" ? left_over : 0);
  grid_.shared_bytes = is_cpu(device) ? std::min(most, 16 * KiB) : most;
}

void SharedMemoryWork::launch(Queue& queue, View operands, View output, std::uint64_t rounds) const {
  queue.launch(kernel_, grid_, {operands, marks_in(output), answers_in(output), words(), rounds});
}

std::optional<std::string> SharedMemoryWork::fault_of(std::uint64_t team, Output output, std::uint64_t rounds) const {
  std::uint64_t checked = 0;
  for (auto const& outcome : answers_in<Outcome>(output).subspan(team * grid_.block, grid_.block)) {
    if (outcome.wrong_bits == 0) checked += outcome.place_or_count;
    // The rest are poison.
    if (outcome.wrong_bits == 0 || outcome.place_or_count >= words()) continue;
    auto const bit = static_cast<std::uint64_t>(std::countr_zero(outcome.wrong_bits));
    return fmt::format("wrong data in shared memory {}: bit {} at address {:#x}", place_of(output, team), bit % 8,
                       8 * outcome.place_or_count + bit / 8);
  }
  if (checked == 2 * rounds * words()) return std::nullopt;
  return fmt::format("wrong data: not all shared memory was checked {}", place_of(output, team));
}

void SharedMemoryWork::check(Output output, std::uint64_t rounds) const {
  std::vector<std::string> faults;
  for (std::uint64_t team = 0; team < teams(); ++team) {
    if (auto fault = fault_of(team, output, rounds)) faults.push_back(std::move(*fault));
  }
  if (faults.size() == teams()) throw SameWrongAnswer(faults.front());
  if (!faults.empty()) throw WrongData(faults.front());
}

}  // namespace ferry::suites
