#include <ferry/suites.hpp>

#include "base/limits.hpp"
#include "methods.hpp"

namespace ferry::suites {
namespace {

void copy(Direction direction, bool aligned, Trial& trial) {
  auto const ends = take_ends(trial, direction, trial.number("size"), trial.number("offset"));
  auto const host = direction == Direction::upload ? ends.source : ends.target;
  auto const page_offset = reinterpret_cast<std::uintptr_t>(host.data()) % page_size();
  trial.metric("page_offset", static_cast<double>(page_offset));
  if (!aligned && page_offset == 0) trial.warn("at this offset the host's address is on a page boundary");

  trial.measure({copy_lane(trial, method_of(trial), ends)});
  trial.expect_equal(ends.source, ends.target);
}

Case copy_case(std::string name, Direction direction, bool aligned, std::string summary) {
  auto offset = Axis::offset("offset", aligned ? "0" : "4");
  offset.fixed = aligned;
  return {.name = std::move(name),
          .run = std::bind_front(copy, direction, aligned),
          .axes = {Axis::bytes("size", std::to_string(page_size())), Axis::host_memory("pageable"), offset,
                   method_axis({Method::driver, Method::tuned, Method::kernel, Method::map}), depth_axis()},
          .summary = std::move(summary),
          .family = "copy"};
}

}  // namespace

std::vector<Case> host_copies() {
  return {
      copy_case("upload:aligned", Direction::upload, true, "Host to device, from a page boundary."),
      copy_case("upload:misaligned", Direction::upload, false, "Host to device, from an offset past a page boundary."),
      copy_case("download:aligned", Direction::download, true, "Device to host, at a page boundary."),
      copy_case("download:misaligned", Direction::download, false,
                "Device to host, at an offset past a page boundary."),
  };
}

}  // namespace ferry::suites
