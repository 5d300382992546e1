#include "support/every_device.hpp"

#include <map>

#include "measure/runner/payload.hpp"
#include "support/fake_device.hpp"

namespace ferry::test {
namespace {

std::map<std::string, Discovery> discover_all() {
  std::map<std::string, Discovery> found;
  for (auto const& backend : backends()) found[backend.name] = backend.discover();
  return found;
}

}  // namespace

std::vector<std::string> every_device() {
  std::vector<std::string> ids;
  for (auto const& [backend, found] : discover_all()) {
    if (found.devices.empty()) ids.push_back(backend);
    for (auto const& device : found.devices) ids.push_back(device->info().id);
  }
  return ids;
}

void OnDevice::SetUp() {
  if (GetParam() == "fake") {
    auto const fake = std::make_shared<FakeDevice>();
    fake->takes_host_addresses = true;
    device = fake;
    queue = device->make_queue();
    return;
  }
  if (GetParam().find(':') == std::string::npos) {
    GTEST_SKIP() << GetParam() << " has no device: " << discover_all().at(GetParam()).problems.at(0);
  }
  device = open_device(GetParam());
  queue = device->make_queue();
}

Buffer OnDevice::filled(MemoryKind kind, std::uint64_t size, std::uint64_t seed) {
  auto buffer = device->allocate(kind, size);
  std::vector<std::byte> bytes(size);
  generate_payload(seed, 0, kind == MemoryKind::device ? std::span(bytes) : std::span(buffer.view().data(), size));
  if (kind == MemoryKind::device) queue->copy(host_view(bytes), buffer.view());
  queue->finish();
  return buffer;
}

std::vector<std::byte> OnDevice::read(View view) {
  std::vector<std::byte> bytes(view.size);
  if (!view.on_host()) queue->copy(view, host_view(bytes));
  queue->finish();
  if (view.on_host()) std::copy_n(view.data(), view.size, bytes.begin());
  return bytes;
}

}  // namespace ferry::test
