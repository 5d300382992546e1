#include <cerrno>
#include <filesystem>
#include <system_error>
#include <unistd.h>

#include <fmt/format.h>

#include <ferry/suites.hpp>

#include "methods.hpp"

namespace ferry::suites {
namespace {

/// A file without a name, which holds these bytes in the page cache.
SourceFile temporary_file(View bytes) {
  std::error_code absent;
  auto const folder = std::filesystem::temp_directory_path(absent);
  if (absent) throw Unsupported("there is no folder for temporary files; set TMPDIR to one");
  auto const refuse = [&] {
    throw Unsupported(fmt::format("can't write a file in {}: {}; set TMPDIR to another folder", folder.string(),
                                  std::generic_category().message(errno)));
  };

  std::string name = folder / "ferry-XXXXXX";
  int const descriptor = mkstemp(name.data());
  if (descriptor < 0) refuse();
  Scope const closing(nullptr, [=](void*) { close(descriptor); });
  unlink(name.c_str());
  for (std::uint64_t done = 0; done < bytes.size;) {
    auto const written = write(descriptor, bytes.data() + done, bytes.size - done);
    if (written < 0) refuse();
    done += static_cast<std::uint64_t>(written);
  }
  return SourceFile(descriptor);
}

/// As a program would without Ferry.
Operation read_and_copy(Trial& trial, SourceFile const& file, View target) {
  auto const buffer = trial.scratch(MemoryKind::pageable, target.size);
  return [=](Queue& queue) {
    file.read(0, {buffer.data(), buffer.size});
    queue.copy(buffer, target);
  };
}

Operation by_transfer(Trial& trial, SourceFile const& file, View target) {
  return noting_route(
      trial, [=, &transfer = transfer_of(trial)](Queue& queue) { return transfer.copy(queue, file, 0, target); });
}

void upload_file(Trial& trial) {
  auto const size = trial.number("size");
  auto const target = trial.destination(MemoryKind::device, size);
  auto const content = trial.payload(MemoryKind::pageable, size);
  auto const file = temporary_file(content);
  bool const tuned = method_of(trial) == Method::tuned;
  trial.measure({.bytes = size, .prepares = tuned},
                tuned ? by_transfer(trial, file, target) : read_and_copy(trial, file, target));
  trial.expect_equal(content, target);
}

}  // namespace

std::vector<Case> file_uploads() {
  return {{.name = "file:upload",
           .run = upload_file,
           .axes = {Axis::bytes("size", "64MiB"), method_axis({Method::driver, Method::tuned})},
           .summary = "A file in the page cache, to the device."}};
}

}  // namespace ferry::suites
