#include "analysis/trace/remedies.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace ferry {
namespace {

using namespace std::chrono_literals;

// From benchmarks/python_sweep.py, rounded up.
constexpr auto array_in_a_list = 5us;
constexpr auto array_taken_over = 40us;
constexpr auto scalar_in_a_stack = 2us;

bool is_jax(std::string_view package) { return package == "jax" || package == "jaxlib" || package == "jax_plugins"; }

bool is_download(CopySite const& site) { return site.direction == CopyDirection::download; }

std::string transfer_call(CopySite const& site) {
  if (!site.place.python) return "`ferry::Transfer`";
  return is_download(site) ? "`ferry.to_host`" : "`ferry.to_device`";
}

}  // namespace

bool is_inside_library(CallSite const& place) {
  // Their calls are the copies themselves.
  constexpr auto of_arrays = std::to_array<std::string_view>({"cupy", "numba", "numba_cuda", "pycuda", "pyopencl"});
  return !place.library.empty() && !is_jax(place.library) && std::ranges::count(of_arrays, place.library) == 0;
}

std::string advice_inside_library(CallSite const& place) {
  return fmt::format("Only a change to {}, or to how it is called, can mend that.", place.library);
}

std::string_view staging_library(CopySite const& site, Trace const& trace) {
  if (site.memory != CopyMemory::pinned) return {};
  if (is_jax(site.place.copier)) return "JAX";
  // Memory that the program pins for itself comes from cupyx.
  auto const is_cupys = [](PinningSite const& each) { return each.place.copier == "cupy"; };
  bool const has_pinned = std::ranges::any_of(trace.pinnings, is_cupys);
  return site.place.copier == "cupy" && !is_download(site) && has_pinned ? "CuPy" : "";
}

bool fetches_scalars(CopySite const& site, Tally const& small_copies) {
  constexpr std::uint64_t largest_scalar = 16;
  return site.place.python && is_download(site) && small_copies.calls != 0 &&
         small_copies.mean_size() <= largest_scalar;
}

bool has_uploads_that_boost_leaves(CopySite const& site) {
  auto const are_all_the_least = [](SizeBin const& bin) {
    return bin.from == boosted_from && bin.copies.bytes == bin.copies.calls * boosted_from;
  };
  return !is_download(site) && std::ranges::any_of(site.sizes, are_all_the_least);
}

Remedy for_large_pageable(CopySite const& site) {
  if (is_inside_library(site.place)) return {"`ferry boost`", "Run the program under `ferry boost`."};
  auto const call = transfer_call(site);
  auto const* const or_boost = has_uploads_that_boost_leaves(site) ? "" : ", or run the program under `ferry boost`";
  return {call, fmt::format("Call {} there{}.", call, or_boost), site.place.python ? array_in_a_list : 0us};
}

Remedy for_staged(CopySite const& site, std::string_view library) {
  bool const of_jax = library == "JAX";
  if (is_download(site)) {
    return {"`ferry.to_host`", "Call `ferry.to_host(array)` in place of `jax.device_get` or `numpy.asarray`.",
            array_in_a_list};
  }
  return {"`ferry.to_device`",
          fmt::format("Call `{}.from_dlpack(ferry.to_device(array))` in place of `{}`.", of_jax ? "jax.dlpack" : "cupy",
                      of_jax ? "jax.device_put" : "cupy.asarray"),
          array_taken_over};
}

Remedy for_small(CopySite const& site, Tally const& small_copies) {
  std::string const name = "one copy of them all";
  bool const crosses_link = site.direction == CopyDirection::upload || is_download(site);
  auto const cost = site.place.python ? array_in_a_list : 0us;
  if (!crosses_link) return {name, "Gather them into one copy, or one kernel.", cost};
  if (!fetches_scalars(site, small_copies))
    return {name, fmt::format("Gather them into one copy, or give {} a list of them.", transfer_call(site)), cost};
  // PyTorch's item() lands in pinned memory, and CuPy's doesn't.
  bool const is_by_item = site.memory == CopyMemory::pinned && site.place.library.empty();
  return {
      name,
      "Keep them on the device, and fetch them together: with `torch.stack(values).tolist()` in PyTorch, or as a list "
      "with `ferry.to_host`. If the line picks by a mask, which fetches a count, use `where` instead.",
      is_by_item ? scalar_in_a_stack : cost};
}

}  // namespace ferry
