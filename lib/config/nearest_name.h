#ifndef QUINTET_LIB_CONFIG_NEAREST_NAME_H_
#define QUINTET_LIB_CONFIG_NEAREST_NAME_H_

#include <string>
#include <string_view>
#include <vector>

namespace quintet {

// The candidate that `name` was most likely meant to be, or "" if there is
// none. Dotted names also match by their last part, so a field that was put in
// the wrong section is found.
std::string NearestName(std::string_view name,
                        const std::vector<std::string>& candidates);

}  // namespace quintet

#endif  // QUINTET_LIB_CONFIG_NEAREST_NAME_H_
