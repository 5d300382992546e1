#pragma once

#include <functional>
#include <optional>
#include <span>

#include "measure/runner/resources.hpp"

namespace ferry {

/// Produces the bytes that a view has, or should have, from a position on. Several threads call it at once.
using Pattern = std::function<void(std::uint64_t position, std::span<std::byte>)>;

void poison_pattern(std::uint64_t position, std::span<std::byte> bytes);

struct Mismatch {
  std::uint64_t position;
  std::byte found;
  std::byte expected;
};

/// These block, work on any kind of memory, and need only a few MiB of their own whatever the view's size.
void write_pattern(Resources& resources, Device& device, View view, Pattern const& pattern);
void write_poison(Resources& resources, Device& device, View view);
std::optional<Mismatch> first_mismatch(Resources& resources, Device& device, View view, Pattern const& pattern);

}  // namespace ferry
