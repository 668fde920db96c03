#include "experiments/mime/data/statistics.h"

#include <algorithm>
#include <numbers>

#include "data/formats/json.h"
#include "experiments/mime/data/json_fields.h"

namespace quintet::mime {
namespace {

// Each lists its fields' minima, then their maxima.
struct BoundsKey {
  const char* name;
  int first, count;
};
constexpr std::array<BoundsKey, 3> kBoundsKeys = {
    {{"bounds_translations", kX, 3},
     {"bounds_sizes", kHalfX, 3},
     {"bounds_angles", kYaw, 1}}};

}  // namespace

absl::StatusOr<Statistics> Statistics::Parse(std::string_view bytes) {
  Statistics statistics;
  RETURN_IF_ERROR(ReadJson(bytes, [&](const JsonField& file) {
    for (const auto& [name, first, count] : kBoundsKeys) {
      const std::vector<double> bounds = file[name].Numbers(size_t{2} * count);
      for (int i = 0; i < count; ++i) {
        statistics.least[first + i] = bounds[i];
        statistics.most[first + i] = bounds[count + i];
        if (bounds[i] >= bounds[count + i])
          file[name].Refuse("expected minima, then maxima that exceed them");
      }
    }
    std::vector<std::string>& types = statistics.types;
    for (const JsonField& label : file["class_labels"].List(3, 4096))
      types.push_back(label.Text());
    if (types.back() != "end" || types[types.size() - 2] != "start")
      file["class_labels"].Refuse("expected start and end as the last two");
    types.resize(types.size() - 2);
  }));
  return statistics;
}

std::string Statistics::Text() const {
  Json file;
  for (const auto& [name, first, count] : kBoundsKeys) {
    for (const auto& bounds : {least, most}) {
      for (int i = 0; i < count; ++i) file[name].push_back(bounds[first + i]);
    }
  }
  file["class_labels"] = types;
  for (const char* symbol : {"start", "end"})
    file["class_labels"].push_back(symbol);
  file["object_types"] = types;
  return JsonText(file);
}

Statistics Statistics::Measure(std::span<const Room> rooms,
                               std::vector<std::string> types) {
  Statistics statistics = {std::move(types)};
  for (int field = 0; field < kYaw; ++field) {
    float low = INFINITY, high = -INFINITY;
    for (const Room& room : rooms) {
      for (const Piece& piece : room.furniture) {
        low = std::min(low, piece.box[field]);
        high = std::max(high, piece.box[field]);
      }
    }
    statistics.least[field] = low;
    // A field that never varies still needs a range.
    statistics.most[field] = std::max<double>(high, low + 0.01);
  }
  statistics.least[kYaw] = -std::numbers::pi;
  statistics.most[kYaw] = std::numbers::pi;
  return statistics;
}

Box Statistics::Scale(const Box& metres) const {
  Box scaled;
  for (int i = 0; i < kBoxFields; ++i) {
    const double share = (metres[i] - least[i]) / (most[i] - least[i]);
    scaled[i] = static_cast<float>(2 * std::clamp(share, 0.0, 1.0) - 1);
  }
  return scaled;
}

Box Statistics::Unscale(const Box& scaled) const {
  Box metres;
  for (int i = 0; i < kBoxFields; ++i) {
    metres[i] =
        static_cast<float>(std::lerp(least[i], most[i], (scaled[i] + 1.0) / 2));
  }
  return metres;
}

}  // namespace quintet::mime
