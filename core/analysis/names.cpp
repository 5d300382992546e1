#include "analysis/names.hpp"

namespace ferry {

std::string_view to_string(Change change) { return name_of(change); }
std::string_view to_string(Figure figure) { return name_of(figure); }

}  // namespace ferry
