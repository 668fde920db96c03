// Reads Python's pickle format, protocols 2 to 5, into plain data.
//
// Nothing is imported or called: an instance is kept as the name of its class
// and the values it was given. Objects lie in one table and refer to each other
// by index, so sharing, cycles and deep nesting cost nothing extra.

#ifndef QUINTET_DATA_FORMATS_PICKLE_H_
#define QUINTET_DATA_FORMATS_PICKLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/status.h"

namespace quintet {

constexpr size_t kMaxPickleObjects = 4'000'000;

struct PickleObject {
  enum class Kind : uint8_t {
    kOpaque,   // None, or an integer of more than 64 bits
    kInteger,  // Also a bool.
    kFloat,
    kText,        // str or bytes
    kSequence,    // A tuple, list or set: `elements`
    kMapping,     // `items`
    kName,        // `text` is "module.name"
    kInstance,    // `elements` is the callable and its arguments; it may have
                  // `items`
    kPersistent,  // `elements` is the persistent id
  };

  Kind kind = Kind::kOpaque;
  int64_t integer = 0;
  double real = 0;
  std::string text;
  std::vector<int> elements;
  std::vector<int> items;  // Key, value, key, value...
  int state = -1;          // What __setstate__ would be given.
};

struct Pickle {
  const PickleObject& operator[](int index) const { return objects[index]; }

  std::vector<PickleObject> objects;
  int root = 0;
};

// Reads one pickle, and removes it from the start of `bytes`.
absl::StatusOr<Pickle> ConsumePickle(std::string_view& bytes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_PICKLE_H_
