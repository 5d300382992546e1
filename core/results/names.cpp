#include "results/names.hpp"

namespace ferry {

std::string_view to_string(Clock clock) { return name_of(clock); }
std::string_view to_string(Status status) { return name_of(status); }
std::string_view to_string(Verdict verdict) { return name_of(verdict); }
std::string_view to_string(Severity severity) { return name_of(severity); }
std::string_view to_string(FindingCode code) { return name_of(code); }

}  // namespace ferry
