// Copies of whole views: one, many, or from a file.

#include <map>

#include "device/copy_rules.hpp"
#include "transfer/engine.hpp"
#include "transfer/staged.hpp"

namespace ferry {
namespace {

/// Whether there is no way but the driver's, and no need to ask anything of the driver first.
bool is_small(Staging const& staging, View source, View target) {
  auto const& tuning = staging.tuning();
  if (has_pageable(source, target)) return source.size < staging.least_to_try();
  return source.size < std::min(tuning.split_from, tuning.realign_from);
}

/// Whether it gains from moving with others.
bool goes_in_a_list(Tuning const& tuning, Queue& queue, View source, View target) {
  bool const may_be_staged = tuning.staged_from != Tuning::never;
  if (has_pageable(source, target)) return may_be_staged && are_ordinary(queue, source, target);
  return source.size < tuning.large_pair_bytes;
}

}  // namespace

Route Transfer::Engine::copy_list(Queue& queue, CopyList const& list, Sharing sharing) {
  if (list.size() == 0) return Route::plain;
  return tuner_.copy(staging_for(list.pairs().front().target), queue, list, sharing);
}

Route Transfer::Engine::copy(Queue& queue, View source, View target, Sharing sharing) {
  OwnCopies const own;
  queue.check_copy(source, target);
  if (is_small(staging_for(target), source, target) || queue.is_capturing() || !are_ordinary(queue, source, target)) {
    queue.copy(source, target);
    return Route::plain;
  }
  return copy_list(queue, {source, target}, sharing);
}

bool Transfer::Engine::try_staging(Queue& queue, View source, View target) {
  OwnCopies const own;
  auto& staging = staging_for(target);
  CopyList const list(source, target);
  auto const choice = choices_for(staging, list).front();
  if (choice.way != Way::staged || queue.is_capturing() || !are_ordinary(queue, source, target)) return false;
  Stager stager(staging, queue, choice, Sharing::shared);
  return stager.takes(source.size) && stager.copy(list);
}

void Transfer::Engine::check(Queue const& queue, std::span<ViewPair const> pairs) {
  for (auto const& [source, target] : pairs) queue.check_copy(source, target);
}

Route Transfer::Engine::copy(Queue& queue, std::span<ViewPair const> pairs, Sharing sharing) {
  OwnCopies const own;
  check(queue, pairs);
  bool const capturing = queue.is_capturing();
  auto route = Route::plain;
  std::map<std::pair<MemoryKind, MemoryKind>, CopyList> lists;
  for (auto const& [source, target] : pairs) {
    if (!capturing && goes_in_a_list(tuning(), queue, source, target)) {
      lists[{source.kind, target.kind}].add(source, target);
    } else {
      route = std::max(route, copy(queue, source, target, sharing));
    }
  }
  for (auto const& [kinds, list] : lists) route = std::max(route, copy_list(queue, list, sharing));
  return route;
}

void Transfer::Engine::check(Queue& queue, SourceFile const& file, std::span<FilePart const> parts) {
  if (queue.is_capturing()) throw UsageError("a graph can't capture an upload from a file");
  auto const size = file.size();
  for (auto const& [offset, target] : parts) {
    if (target.on_host()) throw UsageError("the target of an upload from a file must be device memory");
    queue.check_view(target);
    if (offset > size || target.size > size - offset) file.check_range(offset, target.size);
  }
}

Route Transfer::Engine::copy(Queue& queue, SourceFile const& file, std::span<FilePart const> parts, Sharing sharing) {
  OwnCopies const own;
  check(queue, file, parts);
  CopyList ordinary(&file);
  CopyList others(&file);
  for (auto const& [offset, target] : parts) {
    auto& list = queue.is_ordinary(target) ? ordinary : others;
    list.add({.offset = offset, .size = target.size}, target);
  }
  if (others.size() != 0) carry_out(uploads_, queue, others, {Way::driver}, sharing);
  return copy_list(queue, ordinary, sharing);
}

}  // namespace ferry
