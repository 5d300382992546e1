#include "reroute/booster.hpp"

#include "reroute/process.hpp"

namespace ferry::trace {

Booster::Booster(std::shared_ptr<Device> const& device, Tuning const& tuning)
    : device_(device), gains_(tuning.staged_from != Tuning::never), engine_(device, tuning) {}

Tuning Booster::tuning_to_boost(Device const& device) {
  // Self-tuning tries kernels, whose first launch can wait for all the program's streams.
  auto tuning = tuning_for(device, {.self_tuning = false});
  if (counts()->force) tuning.staged_from = Tuning{}.staged_from;
  return tuning;
}

void Booster::copy(Queue& queue, View source, View target) {
  made_in_.refuse_if_forked("a copy was boosted");
  engine_.copy(queue, source, target);
  queue.finish();
}

}  // namespace ferry::trace
