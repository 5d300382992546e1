#include "cli/delivery.hpp"

#include <ferry/error.hpp>

#include "cli/console.hpp"

namespace ferry {

void Delivery::start(std::string name, std::function<void()> write) {
  auto attempt = [write = std::move(write)] {
    try {
      write();
      return true;
    } catch (Error const& error) {
      note(error.what());
      return false;
    }
  };
  // Where no thread can be started, `wait` does the writing.
  auto worked = std::async(std::launch::async | std::launch::deferred, attempt);
  writes_.push_back({std::move(name), worked.share()});
}

bool Delivery::wait() const {
  bool worked = true;
  for (auto const& write : writes_) worked &= write.worked.get();
  return worked;
}

std::vector<std::string> Delivery::unfinished_after(Seconds limit) const {
  auto const deadline = std::chrono::steady_clock::now() + limit;
  std::vector<std::string> names;
  for (auto const& write : writes_) {
    if (write.worked.wait_until(deadline) != std::future_status::ready) names.push_back(write.name);
  }
  return names;
}

}  // namespace ferry
