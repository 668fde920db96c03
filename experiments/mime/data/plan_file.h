// The JSON files of `predict`: a user's room, a catalogue, and a layout.
// docs/mime.md describes them.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_PLAN_FILE_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_PLAN_FILE_H_

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "data/formats/json.h"
#include "data/status.h"
#include "experiments/mime/data/room.h"

namespace quintet::mime {

struct Plan {
  Room room;  // Its furniture is what is placed already.
  // The floor's centre, in the user's x and z.
  std::array<double, 2> origin = {};
  Json given = Json::object();  // The floor and paths, to write back.
};

absl::StatusOr<Plan> ParsePlan(std::string_view bytes,
                               const std::vector<std::string>& types,
                               float reach, int mask_side);

class Catalogue {
 public:
  // Models of classes other than `types` are allowed, and are never chosen.
  static absl::StatusOr<Catalogue> Parse(std::string_view bytes,
                                         const std::vector<std::string>& types);

  // The id of the model of that class that is nearest in size, or null.
  const std::string* Nearest(const Piece& piece) const;

  const std::set<std::string>& other_classes() const { return other_classes_; }

 private:
  struct Model {
    std::string id;
    std::array<float, 3> half_size;
  };
  std::vector<std::vector<Model>> by_label_;
  std::set<std::string> other_classes_;
};

// In the user's frame, and in the form that ParsePlan() reads. `catalogue` may
// be null.
std::string LayoutText(const Plan& plan, const Layout& layout,
                       const std::vector<std::string>& types,
                       const Catalogue* catalogue, const Json& scores);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_PLAN_FILE_H_
