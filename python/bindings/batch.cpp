#include "batch.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "bindings.hpp"
#include "overlaps.hpp"
#include "transfer/runs.hpp"

namespace ferry::python {
namespace {

/// Above this, a library's kernel closes the gaps on a device faster than the driver's copy passes over them.
constexpr std::uint64_t largest_direct_rect = MiB;

/// Below this, steps of Ferry's own around a library's gain nothing.
constexpr std::uint64_t detours_from = 2 * MiB;

/// PyTorch packs and converts on the host with OpenMP, whose threads then spin for some milliseconds on every CPU.
/// Between these sizes, Transfer's threads would lose more by following such work than they gain.
constexpr std::uint64_t threads_from = 512 * KiB;
constexpr std::uint64_t beats_openmp_from = 16 * MiB;

bool pytorch_packs_faster(Region const& end) {
  auto const bytes = end.layout.bytes();
  return end.is_tensor && end.on_host() && !end.layout.is_dense() && bytes >= threads_from && bytes < beats_openmp_from;
}

OpenQueue& open(nb::handle queue) { return *nb::inst_ptr<OpenQueue>(queue); }

/// Several objects may wrap one queue.
bool are_one(nb::handle a, nb::handle b) {
  return a.is(b) || (open(a).device() == open(b).device() && open(a).handle() == open(b).handle());
}

void add_new(std::vector<nb::object>& known, std::span<nb::object const> queues) {
  for (auto const& queue : queues) {
    if (std::ranges::none_of(known, [&](nb::handle each) { return are_one(each, queue); })) known.push_back(queue);
  }
}

/// Within OpenCL, the queue itself refuses another context's memory.
void check_reach(Region const& source, Region const& target) {
  if (source.on_host() && target.on_host()) throw UsageError("one end of a copy must be on a device");
  if (source.on_host() || target.on_host() || source.device()->is_cuda() == target.device()->is_cuda()) return;
  throw UsageError(fmt::format("{} and {} exchange data only through the host", source.device()->device->info().id,
                               target.device()->device->info().id));
}

/// A library's where there is one, so that other threads' work there sees all of the copy or none.
nb::object const& queue_to_copy_in(nb::object const& on_device, std::span<nb::object const> of_other_end) {
  if (!open(on_device).is_own()) return on_device;
  auto const found = std::ranges::find_if(of_other_end, [&](nb::handle queue) {
    return !open(queue).is_own() && open(queue).device() == open(on_device).device();
  });
  return found != of_other_end.end() ? *found : on_device;
}

/// The driver needn't be asked what a tensor's memory is. The offset shows the alignment.
View view_of_tensor(Handle address, std::uint64_t size) {
  auto const offset = address % 256;
  return {from_handle<void*>(address - offset), offset, size, MemoryKind::device};
}

}  // namespace

bool is_direct(Region const& source, Region const& target) {
  if (!source.layout.matches(target.layout) || !target.writable || target.layout.repeats()) return false;
  if (source.on_host() && target.on_host()) return false;
  if (source.layout.is_dense() && target.layout.is_dense()) return source.layout == target.layout;
  if (source.on_host() == target.on_host()) return false;
  if (pytorch_packs_faster(source) || pytorch_packs_faster(target)) return false;
  if ((source.on_host() ? target : source).layout.is_dense()) return true;
  return source.layout.bytes() <= largest_direct_rect &&
         runs_of(source.layout.strides_to(target.layout), Leader::target).as_rect();
}

Batch::Batch(nb::object const& place, Targets targets)
    : reader_(place), targets_(targets), given_(place.attr("queue")) {
  if (!given_.is_none()) followed_.push_back(given_);
}

std::span<nb::object const> Batch::queues_on_pinned(Region const& region) {
  auto& queues = on_pinned_.at(region.is_tensor ? 1 : 0);
  if (!queues) queues = queues_for_pinned_memory(region.is_tensor);
  return *queues;
}

/// On the host, only pinned memory can have work queued on it, by copies that don't block.
Batch::End Batch::end_of(Region const& region, OpenDevice const& copier, bool is_new) {
  auto const start = region.offset + static_cast<std::uint64_t>(region.layout.lowest());
  auto const size = region.layout.extent();
  if (!region.on_host()) {
    auto const view = region.is_tensor ? view_of_tensor(region.memory + start, size)
                                       : region.device()->view(region.memory, start, size);
    return {view, {&region.queue, 1}};
  }
  End end{host_view(from_handle<void*>(region.memory + start), size), {}};
  if (is_new || !is_pinned(region.memory + start)) return end;
  if (copier.is_cuda()) end.view.kind = MemoryKind::pinned;
  end.queues = queues_on_pinned(region);
  return end;
}

void Batch::follow(Region const& region) {
  if (!region.on_host()) return add_new(followed_, {&region.queue, 1});
  if (is_pinned(region.memory)) add_new(followed_, queues_on_pinned(region));
}

void Batch::wait_for(Region const* region) {
  Queues queues;
  if (!given_.is_none()) queues.push_back(given_);
  if (region != nullptr && region->on_host() && is_pinned(region->memory))
    std::ranges::copy(queues_on_pinned(*region), std::back_inserter(queues));
  if (queues.empty()) return;
  GilReleased const released;
  for (auto const& queue : queues) open(queue).wait();
}

std::pair<ViewPair, Copies&> Batch::prepare(Region const& source, Region const& target) {
  check_reach(source, target);
  auto const& on_device = target.on_host() ? source : target;
  auto const from = end_of(source, *on_device.device(), false);
  auto const to = end_of(target, *on_device.device(), targets_ != Targets::given);
  add_new(followed_, from.queues);
  add_new(followed_, to.queues);
  owners_.push_back(source.owner);
  owners_.push_back(target.owner);

  auto const& queue = queue_to_copy_in(on_device.queue, target.on_host() ? to.queues : from.queues);
  auto const found = std::ranges::find_if(copies_, [&](auto const& each) { return are_one(each.first, queue); });
  auto& copies = found != copies_.end() ? found->second : copies_.emplace_back(queue, Copies{}).second;
  return {{from.view, to.view}, copies};
}

void Batch::add(Region const& source, Region const& target) {
  if (!source.layout.matches(target.layout)) throw UsageError("the two ends of a copy differ in shape or dtype");
  if (source.layout.bytes() == 0) return;
  auto [views, copies] = prepare(source, target);
  if (source.layout.is_dense() && source.layout == target.layout) {
    copies.whole.push_back(views);
  } else {
    copies.with_gaps.push_back({views, source.layout.strides_to(target.layout)});
  }
}

bool Batch::add_for_pytorch(Region const& source, Region const& target) {
  if (!source.is_tensor || !target.is_tensor) return false;
  if (!source.layout.has_shape_of(target.layout) || target.layout.repeats()) return false;
  bool const crosses_link = source.on_host() != target.on_host();
  bool const works_on_host =
      !source.layout.matches(target.layout) || !(source.on_host() ? source : target).layout.is_dense();
  if (crosses_link && target.layout.bytes() >= (works_on_host ? beats_openmp_from : detours_from)) return false;

  if (source.on_host() && target.on_host()) {
    follow(source);
    follow(target);
  }
  if (!pytorch_blocks_to_the_end(source, target)) add_new(to_finish_, {&target.queue, 1});
  for_pytorch_.emplace_back(source.owner, target.owner);
  return true;
}

bool Batch::add_blocks(Region const& source, Region const& target, Blocks const& blocks) {
  if ((source.on_host() && target.on_host()) || overlap(source, target)) return false;
  auto pieces = blocks.pieces(source.layout, target.layout);
  if (!pieces) return false;
  if (pieces->empty()) return true;
  auto [views, copies] = prepare(source, target);
  copies.with_gaps.push_back({views, std::move(*pieces)});
  return true;
}

nb::object Batch::tied_to(Region const& source) const {
  auto const [first, last] = results_.equal_range(source.memory + source.offset);
  for (auto each = first; each != last; ++each) {
    auto const& [known, result] = each->second;
    if (known.is_tensor == source.is_tensor && are_the_same(known, source)) return result;
  }
  return {};
}

void Batch::note_result(Region source, nb::object const& result) {
  if (targets_ != Targets::tied || source.layout.bytes() == 0) return;
  auto const start = source.memory + source.offset;
  results_.emplace(start, std::pair(std::move(source), result));
}

nb::object Batch::move(Region const& source, nb::handle make) {
  if (auto tied = tied_to(source)) return tied;
  auto const made = nb::cast<nb::tuple>(make(source.layout.dense()));
  add(source, nb::cast<Region const&>(made[1]));
  note_result(source, made[0]);
  return made[0];
}

nb::object Batch::move_tensor(Region source, nb::object const& queue, nb::handle allocate) {
  if (auto tied = tied_to(source)) return tied;
  if (!source.on_host() && !source.layout.is_dense() && source.layout.bytes() > largest_direct_rect) return nb::none();
  if (pytorch_packs_faster(source)) return nb::none();

  auto result = allocate.is_none() ? new_tensor_like(source, queue) : allocate(source.owner);
  auto const target = read_tensor_like(result, source, queue);
  if (!target || !is_direct(source, *target)) return nb::none();
  add(source, *target);
  note_result(std::move(source), result);
  return result;
}

nb::object Batch::upload_tensor(nb::handle tensor, nb::object const& queue, nb::handle allocate) {
  auto source = reader_.tensors.read(tensor);
  return source ? move_tensor(std::move(*source), queue, allocate) : nb::none();
}

nb::object Batch::download_tensor(nb::handle tensor) {
  auto source = reader_.tensors.locate(tensor);
  if (source && source->on_host()) return nb::borrow(tensor);
  if (!source || !reader_.tensors.is_plain(*source)) return nb::none();
  return move_tensor(std::move(*source), nb::none(), nb::none());
}

void Batch::run() {
  if (!followed_.empty()) {
    GilReleased const released;
    for (auto const& queue : followed_) {
      bool const orders_them_itself = copies_.size() == 1 && are_one(queue, copies_.front().first);
      if (!orders_them_itself) open(queue).wait();
    }
    for (auto const& [queue, copies] : copies_) open(queue).copy(copies, targets_ != Targets::given);
  }
  for (auto const& [source, target] : for_pytorch_) copy_by_pytorch(source, target);
  for (auto const& queue : to_finish_) {
    GilReleased const released;
    open(queue).finish();
  }
}

}  // namespace ferry::python
