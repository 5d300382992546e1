#include <array>

#include <ferry/transfer.hpp>

#include "base/forks.hpp"
#include "transfer/engine.hpp"

namespace ferry {

std::string_view to_string(Route route) {
  constexpr auto names = std::to_array({"plain", "staged", "split", "kernel", "packed", "fallback"});
  return names.at(static_cast<std::size_t>(route));
}

struct Transfer::State {
  State(std::shared_ptr<Device> const& device, Tuning const& tuning) : device(*device), engine(device, tuning) {}

  Device& device;
  Engine engine;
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

Transfer::Engine& Transfer::engine_for(Queue const& queue) const {
  if (!state_) throw UsageError("this Transfer has been moved from");
  state_->made_in.refuse_if_forked("this Transfer was made");
  state_->device.check_queue(queue);
  return state_->engine;
}

Route Transfer::copy(Queue& queue, View source, View target) { return engine_for(queue).copy(queue, source, target); }

Route Transfer::copy(Queue& queue, View source, View target, std::span<Piece const> pieces) {
  return engine_for(queue).copy(queue, source, target, pieces);
}

Route Transfer::copy(Queue& queue, View source, View target, Rect const& rect) {
  return engine_for(queue).copy(queue, source, target, rect);
}

}  // namespace ferry
