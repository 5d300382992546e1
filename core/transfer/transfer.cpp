#include <array>

#include <ferry/transfer.hpp>

#include "base/forks.hpp"
#include "base/names.hpp"
#include "transfer/copy_thread.hpp"
#include "transfer/engine.hpp"

namespace ferry {

template <>
inline constexpr auto names<Route> = spell<Route>();

std::string_view to_string(Route route) { return name_of(route); }

struct Transfer::State {
  State(std::shared_ptr<Device> const& device, Tuning const& tuning) : device(*device), engine(device, tuning) {}

  /// `target` tells the direction.
  PendingCopy start(Queue& queue, View target, CopyThread::Copy copy) {
    return (target.on_host() ? downloads : uploads).start(queue, std::move(copy));
  }

  Device& device;
  Engine engine;
  CopyThread uploads{device};
  CopyThread downloads{device};
  ProcessMark made_in;
};

Transfer::Transfer(std::shared_ptr<Device> device, TransferOptions const& options) {  // NOLINT(performance-*): public
  if (!device) throw UsageError("a Transfer needs a device");
  // A forked child has none of the threads that the destructor would wait for.
  auto const destroy = [](State* state) {
    if (!state->made_in.forked()) delete state;
  };
  state_ = std::shared_ptr<State>(new State(device, tuning_for(*device, options)), destroy);
}

Transfer::State& Transfer::state() const {
  if (!state_) throw UsageError("this Transfer has been moved from");
  state_->made_in.refuse_if_forked("this Transfer was made");
  return *state_;
}

Transfer::Engine& Transfer::engine_for(Queue const& queue) const {
  state().device.check_queue(queue);
  return state_->engine;
}

TuningReport Transfer::tuning_report() const { return state().engine.tuning_report(); }

Route Transfer::copy(Queue& queue, View source, View target, Sharing sharing) {
  return engine_for(queue).copy(queue, source, target, sharing);
}

Route Transfer::copy(Queue& queue, View source, View target, std::span<Piece const> pieces, Sharing sharing) {
  return engine_for(queue).copy(queue, source, target, pieces, sharing);
}

Route Transfer::copy(Queue& queue, View source, View target, Rect const& rect, Sharing sharing) {
  return engine_for(queue).copy(queue, source, target, rect, sharing);
}

Route Transfer::copy(Queue& queue, View source, View target, Strides const& strides, Sharing sharing) {
  return engine_for(queue).copy(queue, source, target, strides, sharing);
}

Route Transfer::copy(Queue& queue, std::span<ViewPair const> pairs, Sharing sharing) {
  return engine_for(queue).copy(queue, pairs, sharing);
}

Route Transfer::copy(Queue& queue, SourceFile const& file, std::uint64_t offset, View target, Sharing sharing) {
  return copy(queue, file, std::array{FilePart{offset, target}}, sharing);
}

Route Transfer::copy(Queue& queue, SourceFile const& file, std::span<FilePart const> parts, Sharing sharing) {
  return engine_for(queue).copy(queue, file, parts, sharing);
}

PendingCopy Transfer::copy_async(Queue& queue, View source, View target) {
  auto& engine = engine_for(queue);
  queue.check_copy(source, target);
  return state_->start(queue, target,
                       [=, &engine](Queue& own) { return engine.copy(own, source, target, Sharing::alone); });
}

PendingCopy Transfer::copy_async(Queue& queue, View source, View target, std::span<Piece const> pieces) {
  auto& engine = engine_for(queue);
  Engine::check(queue, source, target, pieces);
  return state_->start(queue, target, [=, &engine, list = std::vector(pieces.begin(), pieces.end())](Queue& own) {
    return engine.copy(own, source, target, list, Sharing::alone);
  });
}

PendingCopy Transfer::copy_async(Queue& queue, View source, View target, Rect const& rect) {
  auto& engine = engine_for(queue);
  queue.check_rect(source, target, rect);
  return state_->start(queue, target,
                       [=, &engine](Queue& own) { return engine.copy(own, source, target, rect, Sharing::alone); });
}

PendingCopy Transfer::copy_async(Queue& queue, std::span<ViewPair const> pairs) {
  auto& engine = engine_for(queue);
  Engine::check(queue, pairs);
  auto const first_target = pairs.empty() ? View{} : pairs.front().target;
  return state_->start(queue, first_target, [&engine, list = std::vector(pairs.begin(), pairs.end())](Queue& own) {
    return engine.copy(own, list, Sharing::alone);
  });
}

PendingCopy Transfer::copy_async(Queue& queue, SourceFile const& file, std::uint64_t offset, View target) {
  return copy_async(queue, file, std::array{FilePart{offset, target}});
}

PendingCopy Transfer::copy_async(Queue& queue, SourceFile const& file, std::span<FilePart const> parts) {
  auto& engine = engine_for(queue);
  Engine::check(queue, file, parts);
  return state_->uploads.start(queue, [&engine, file, list = std::vector(parts.begin(), parts.end())](Queue& own) {
    return engine.copy(own, file, list, Sharing::alone);
  });
}

}  // namespace ferry
