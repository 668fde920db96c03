// The classes and bounds that a model was trained with.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_STATISTICS_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_STATISTICS_H_

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/status.h"
#include "experiments/mime/data/room.h"

namespace quintet::mime {

// Labels are the furniture types, start, end, then the kinds of contact.
struct Statistics {
  // Both are the JSON of the original's dataset_stats files.
  static absl::StatusOr<Statistics> Parse(std::string_view bytes);
  std::string Text() const;

  // The bounds of these rooms' furniture. Yaws span a whole turn.
  static Statistics Measure(std::span<const Room> rooms,
                            std::vector<std::string> types);

  int type_count() const { return static_cast<int>(types.size()); }
  int end_label() const { return type_count() + 1; }
  int ContactLabel(int kind) const { return type_count() + 2 + kind; }

  // Clips to the bounds, and maps them to [-1, 1].
  Box Scale(const Box& metres) const;
  Box Unscale(const Box& scaled) const;

  std::vector<std::string> types;
  std::array<double, kBoxFields> least = {}, most = {};
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_STATISTICS_H_
