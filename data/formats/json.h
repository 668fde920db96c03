#ifndef QUINTET_DATA_FORMATS_JSON_H_
#define QUINTET_DATA_FORMATS_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

namespace quintet {

// Keeps its keys in order. Lookups are linear, so it suits small objects.
using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, as a path may have, become U+FFFD. A non-finite
// number becomes null.
template <class AnyJson>
std::string JsonText(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_JSON_H_
