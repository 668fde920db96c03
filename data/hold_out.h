// Splits data that comes with no split.

#ifndef QUINTET_DATA_HOLD_OUT_H_
#define QUINTET_DATA_HOLD_OUT_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "data/random.h"

namespace quintet {

// Keeps those of two or more groups that are held out, or else the rest. A
// group's side depends on its own name, so that adding groups moves none of the
// others, unless a side would be empty.
template <class Group, class Name>
void KeepSide(bool held_out, double share, uint64_t seed, Name name_of,
              std::vector<Group>& groups) {
  const auto draw = [&](const Group& group) {
    return static_cast<double>(DeriveKey(seed, std::invoke(name_of, group)) >>
                               11) *
           0x1p-53;
  };
  const auto [lowest, highest] = std::ranges::minmax_element(groups, {}, draw);
  const double least = draw(*lowest), most = draw(*highest);
  std::erase_if(groups, [&](const Group& group) {
    return held_out != (draw(group) == least ||
                        (draw(group) != most && draw(group) < share));
  });
}

}  // namespace quintet

#endif  // QUINTET_DATA_HOLD_OUT_H_
