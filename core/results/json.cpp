#include "results/json.hpp"

#include <nlohmann/json.hpp>

namespace ferry {

std::string dump(Json const& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace ferry
