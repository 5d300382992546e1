#pragma once

#include <ferry/suites.hpp>

#include "support/fake_device.hpp"
#include "support/matchers.hpp"

namespace ferry::test {

/// Runs cases on a fake device, by its virtual clock.
class Running : public Test {
 protected:
  /// No copy of the runner's own has this size.
  static constexpr std::uint64_t size = 1000;

  std::vector<Result> run(std::string const& cases = "upload:aligned") {
    axes.try_emplace("size", std::to_string(size));
    return run_fake(suites::everything(), {device}, {{cases}, axes}, sampling);
  }
  Result run(std::function<void(Trial&)> const& test) {
    return run_fake({.cases = {{"own", test}}}, {device}, {}, sampling).at(0);
  }

  /// Applies to the case's own copies, which it counts from 1.
  void tamper(std::function<void(View&, View&, int)> const& change) {
    copies = 0;
    device->tamper = [this, change](View& source, View& target) {
      if (source.size == size) change(source, target, ++copies);
    };
  }
  void set_costs(std::function<std::int64_t(int)> const& cost) {
    device->cost = [cost, n = 0](View source, View target) mutable {
      return source.size == size && !target.on_host() ? cost(n++) : 12'345;
    };
  }

  std::shared_ptr<FakeDevice> device = std::make_shared<FakeDevice>();
  std::map<std::string, std::string> axes;
  Sampling sampling{.iterations = 10, .warmup_iterations = 0};
  int copies = 0;
};

}  // namespace ferry::test
