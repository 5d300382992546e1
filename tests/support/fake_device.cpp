#include "support/fake_device.hpp"

#include <cstring>

#include "base/pages.hpp"
#include "measure/runner/runner.hpp"

namespace ferry::test {
namespace {

std::byte* address(View view) { return static_cast<std::byte*>(view.handle) + view.offset; }

class FakeMarker final : public Marker {
 public:
  explicit FakeMarker(Nanoseconds time) : time_(time) {}
  void wait() const override {}
  [[nodiscard]] bool reached() const override { return true; }
  [[nodiscard]] Nanoseconds since(Marker const& earlier) const override {
    return time_ - dynamic_cast<FakeMarker const&>(earlier).time_;
  }

 private:
  Nanoseconds time_;
};

class FakeQueue final : public Queue {
 public:
  explicit FakeQueue(FakeDevice& device) : device_(device) {}

  std::unique_ptr<Marker> mark() override {
    return std::make_unique<FakeMarker>(device_.clock()() * device_.timestamp_rate);
  }
  void wait(Marker const& /*marker*/) override {}
  void finish() override {
    ++device_.finishes;
    if (device_.lost) throw DriverError("finish", 700, "the context is lost");
  }
  Scope hold() override {
    ++device_.holds;
    return {};
  }

 private:
  void submit_copy(View source, View target) override {
    *device_.time += device_.cost(source, target);
    device_.tamper(source, target);
    std::memmove(address(target), address(source), source.size);
  }
  void submit_rect(View source, View target, Rect const& rect) override {
    for (std::uint64_t row = 0; row < rect.rows; ++row) {
      copy(source.slice(row * rect.source_pitch, rect.row_bytes),
           target.slice(row * rect.target_pitch, rect.row_bytes));
    }
  }
  void submit_fill(View target, std::byte value) override { std::fill_n(address(target), target.size, value); }
  void submit_launch(Kernel const& /*kernel*/, Grid const& /*grid*/, std::span<Argument const> /*all*/) override {
    throw Unsupported("the fake has no kernels");
  }

  FakeDevice& device_;
};

}  // namespace

FakeDevice::FakeDevice(std::string const& id, Time time)
    : facts{.id = id, .backend = id.substr(0, id.find(':')), .name = "Fake " + id, .memory_bytes = 64 * GiB},
      time(std::move(time)) {}

std::optional<std::string> FakeDevice::lacks(Feature feature) {
  return feature == Feature::gate ? std::nullopt : std::optional<std::string>("the fake lacks it");
}

ReadClock FakeDevice::clock() const {
  return [time = time] { return Instant(time->load()); };
}

Buffer FakeDevice::create_buffer(MemoryKind kind, std::uint64_t size) {
  if (exhausted.contains(kind)) throw OutOfMemory("the fake has no " + std::string(to_string(kind)) + " memory");
  auto const pages = map_pages(size);
  if (kind != MemoryKind::device) host_bytes += size;
  return {{pages.get(), 0, size, kind}, pages};
}

std::unique_ptr<Queue> FakeDevice::create_queue(Timing /*timing*/) { return std::make_unique<FakeQueue>(*this); }

std::vector<Result> run_fake(Group const& group, std::vector<std::shared_ptr<FakeDevice>> const& devices,
                             Selection const& selection, Sampling const& sampling) {
  Pulse pulse;
  DeviceChoice const choice{.measured = {devices.front()}, .partners = {devices.begin(), devices.end()}};
  return Runner(sampling, pulse, devices.front()->clock()).run(make_plan(group, selection, choice));
}

}  // namespace ferry::test
