// Bedrooms made by a few rules, for the demo and the tests. They are not real
// designs.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_GENERATED_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_GENERATED_H_

#include "data/files.h"

namespace quintet::mime {

// Writes the rooms and their statistics into `folder`, in the released set's
// layout. Room i is the same whatever the count.
absl::Status WriteGeneratedRooms(const Path& folder, int count, float reach);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_GENERATED_H_
