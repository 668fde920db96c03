#include "lib/config/nearest_name.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"

namespace quintet {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace =
          diagonal +
          (absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replace, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

std::string_view LastPart(std::string_view name) {
  return name.substr(name.rfind('.') + 1);
}

}  // namespace

std::string NearestName(std::string_view name,
                        const std::vector<std::string>& candidates) {
  name = name.substr(0, 200);
  const auto nearest =
      std::ranges::min_element(candidates, {}, [&](std::string_view candidate) {
        return EditDistance(name, candidate) +
               4 * EditDistance(LastPart(name), LastPart(candidate));
      });
  return nearest == candidates.end() ? "" : *nearest;
}

}  // namespace quintet
