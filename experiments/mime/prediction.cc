#include "experiments/mime/prediction.h"

#include <ATen/Parallel.h>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "data/formats/png.h"
#include "experiments/mime/data/masks.h"
#include "experiments/mime/metrics.h"
#include "experiments/mime/views.h"
#include "lib/loggers/console.h"

namespace quintet::mime {
namespace {

constexpr int kPictureSide = 512;

absl::StatusOr<std::vector<int>> FirstLabels(
    const PredictConfig& config, const std::vector<std::string>& types) {
  std::vector<int> labels;
  for (const std::string& name : config.classes()) {
    const auto found = std::ranges::find(types, name);
    if (found == types.end()) {
      return BadInput("predict.classes: expected some of ",
                      absl::StrJoin(types, ", "), "; found ", name);
    }
    labels.push_back(static_cast<int>(found - types.begin()));
  }
  return labels;
}

class Writer {
 public:
  Writer(const Furnisher& furnisher, const Catalogue* catalogue, Path out)
      : furnisher_(furnisher),
        scorer_(furnisher.config, furnisher.statistics),
        catalogue_(catalogue),
        out_(std::move(out)) {}

  absl::Status Write(const Plan& plan, const Layout& layout,
                     int64_t number) const {
    const PredictConfig& config = furnisher_.config.predict();
    const Scene scene = {plan.room, 0, layout, furnisher_.statistics.types,
                         furnisher_.config.model().room_side()};
    const auto path = [&](std::string_view extension) {
      return out_ / absl::StrFormat("%s_%03d.%s", FileStem(plan.room.id),
                                    number, extension);
    };
    Json scores;
    for (const auto& [name, value] :
         scorer_.Score(plan.room, Walked(plan.room, 0), layout).Means()) {
      if (!std::isnan(value)) scores[name] = std::round(value * 1e4) / 1e4;
    }
    RETURN_IF_ERROR(
        WriteFile(path("json"),
                  LayoutText(plan, layout, scene.types, catalogue_, scores)));
    if (config.pictures()) {
      RETURN_IF_ERROR(WriteFile(
          path("png"), EncodePng(ImageOf(DrawPlan(scene, kPictureSide)))));
    }
    if (config.scenes())
      RETURN_IF_ERROR(WriteFile(path("glb"), SceneFile(scene, plan.origin)));
    return absl::OkStatus();
  }

 private:
  const Furnisher& furnisher_;
  Scorer scorer_;
  const Catalogue* catalogue_;
  Path out_;
};

}  // namespace

Plan PlanOfRoom(const RoomDataset& data, int64_t index) {
  Plan plan = {data.room(index)};
  plan.room.furniture.clear();
  plan.room.unwalked = {data.room(index).unwalked[data.EvaluationWalk(index)]};
  for (Human& human : plan.room.humans) human.piece = -1;
  return plan;
}

absl::Status WritePredictions(const Furnisher& furnisher,
                              const std::vector<Plan>& plans, const Path& out) {
  constexpr int64_t kLayoutsAtOnce = 2048;
  const PredictConfig& config = furnisher.config.predict();
  const std::vector<std::string>& types = furnisher.statistics.types;
  ASSIGN_OR_RETURN(const std::vector<int> first_labels,
                   FirstLabels(config, types));
  std::optional<Catalogue> catalogue;
  if (!config.catalogue().empty()) {
    ASSIGN_OR_RETURN(catalogue,
                     ParseFile(config.catalogue(), [&](std::string_view bytes) {
                       return Catalogue::Parse(bytes, types);
                     }));
    if (!catalogue->other_classes().empty()) {
      LOG(WARNING)
          << "the model never places these classes of the catalogue: "
          << absl::StrJoin(catalogue->other_classes(), ", ").substr(0, 500);
    }
  }
  const Writer writer(furnisher, catalogue ? &*catalogue : nullptr, out);
  const int each = config.layouts();
  const int64_t total = std::ssize(plans) * each;
  for (int64_t first = 0; first < total; first += kLayoutsAtOnce) {
    std::vector<Job> jobs;
    for (int64_t i = first; i < std::min(first + kLayoutsAtOnce, total); ++i) {
      const Room& room = plans[i / each].room;
      jobs.push_back(furnisher.NewJob(room, 0, static_cast<int>(i % each)));
      jobs.back().placed = room.furniture;
      jobs.back().first_labels = first_labels;
    }
    const std::vector<Layout> layouts = furnisher.Run(jobs);
    std::vector<absl::Status> results(jobs.size());
    at::parallel_for(0, std::ssize(jobs), 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        results[i] = writer.Write(plans[(first + i) / each], layouts[i],
                                  (first + i) % each);
      }
    });
    for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  }
  LOG(INFO) << "Wrote " << total << " layouts of " << plans.size()
            << (plans.size() == 1 ? " room." : " rooms.");
  return absl::OkStatus();
}

}  // namespace quintet::mime
