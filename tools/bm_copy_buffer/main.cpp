#include <ferry/suites.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "jaybeams.hpp"

int main(int argc, char** argv) {
  using namespace ferry;
  return guarded("bm_copy_buffer", [&] {
    Group const group{.name = "bm_copy_buffer",
                      .cases = suites::host_copies(),
                      .summary =
                          "Measures uploads and downloads, aligned and misaligned. By default it copies one page of\n"
                          "pageable memory, on the best device.\n\n" +
                          jaybeams_help()};
    auto invocation = invocation_of(group.name, argc, argv);
    invocation.arguments = translate_jaybeams(invocation.arguments);
    return run_command(invocation, group);
  });
}
