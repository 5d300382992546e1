#pragma once

#include <string>
#include <vector>

#include <ferry/doctor.hpp>

namespace ferry {

/// The names in a host file: a plain list, a scheduler's, MPI's, or an inventory of Ansible's. Each comes once. Throws
/// UsageError.
std::vector<std::string> parse_host_list(std::string const& bytes);

/// Takes `--expect-hosts`, which is a number, or a file whose hosts are added to those of earlier ones. Throws
/// UsageError.
void expect_hosts(std::string const& text, Expectations& expected);

}  // namespace ferry
