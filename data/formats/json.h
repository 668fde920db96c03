#ifndef QUINTET_DATA_FORMATS_JSON_H_
#define QUINTET_DATA_FORMATS_JSON_H_

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/files.h"

namespace quintet {

// Keeps its keys in order. Lookups are linear, so it suits small objects.
using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, as a path may have, become U+FFFD. A non-finite
// number becomes null.
template <class AnyJson>
std::string JsonText(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// A user's file, which may have comments and nest 64 deep. Objects' keys come
// out sorted.
inline absl::StatusOr<nlohmann::json> ParseJson(std::string_view bytes) try {
  constexpr int kMostDepth = 64;
  ASSIGN_OR_RETURN(const std::string_view text, AsText(bytes));
  nlohmann::json json = nlohmann::json::parse(
      text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  // The parser does not recurse, but copying and printing do.
  std::vector<std::pair<const nlohmann::json*, int>> pending = {{&json, 1}};
  while (!pending.empty()) {
    const auto [value, depth] = pending.back();
    pending.pop_back();
    if (depth > kMostDepth)
      return BadInput("expected JSON that nests at most ", kMostDepth, " deep");
    for (const nlohmann::json& item : *value) {
      if (item.is_structured()) pending.emplace_back(&item, depth + 1);
    }
  }
  return json;
} catch (const nlohmann::json::exception& error) {
  const std::string_view what = error.what();
  return BadInput("expected JSON: ", what.substr(what.find(' ') + 1, 300));
}

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_JSON_H_
