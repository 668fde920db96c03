#include "experiments/mime/evaluation.h"

#include <torch/torch.h>

#include <numbers>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "data/formats/png.h"
#include "data/random.h"
#include "experiments/mime/data/masks.h"
#include "experiments/mime/metrics.h"
#include "experiments/mime/views.h"

namespace quintet::mime {
namespace {

// The room's own furniture, each piece's centre anywhere on the floor and its
// yaw any right angle.
Layout Scatter(const Job& job, float reach) {
  Random random(job.key, "scatter");
  Layout layout = job.room->furniture;
  for (auto& [label, box] : layout) {
    do {
      box[kX] = reach * (2 * random.Uniform() - 1);
      box[kZ] = reach * (2 * random.Uniform() - 1);
    } while (!Contains(job.room->outline, reach, {box[kX], box[kZ]}));
    box[kYaw] =
        static_cast<float>(random.Below(4) - 2) * std::numbers::pi_v<float> / 2;
  }
  return layout;
}

std::vector<Layout> MakeLayouts(const Furnisher& furnisher,
                                std::span<const Job> jobs) {
  const EvalConfig::Source source = furnisher.config.eval().source();
  if (source == EvalConfig::MODEL) return furnisher.Run(jobs);
  std::vector<Layout> layouts;
  for (const Job& job : jobs) {
    layouts.push_back(source == EvalConfig::DATA
                          ? job.room->furniture
                          : Scatter(job, furnisher.config.model().room_side()));
  }
  return layouts;
}

absl::Status WriteTopView(const Furnisher& furnisher, const Room& room,
                          const Layout& layout, const Path& folder,
                          int64_t number) {
  RETURN_IF_ERROR(MakeFolders(folder));
  return WriteFile(
      folder / absl::StrFormat("%s_%03d.png", FileStem(room.id), number),
      EncodePng(
          ImageOf(DrawTopView({room, 0, layout, furnisher.statistics.types,
                               furnisher.config.model().room_side()}))));
}

Scores Summarize(const MimeConfig& config, const std::vector<Tally>& rooms,
                 double category_kl) {
  Scores scores;
  Tally total;
  for (const Tally& room : rooms) {
    total += room;
    const Metrics means = room.Means();
    scores.per_sample.resize(means.size());
    for (size_t i = 0; i < means.size(); ++i) {
      scores.per_sample[i].first = means[i].first;
      scores.per_sample[i].second.push_back(means[i].second);
    }
  }
  double error = category_kl;
  for (const auto& [name, value] : total.Means()) {
    if (std::isnan(value)) continue;
    scores.metrics.emplace_back(name, value);
    // By volume, boxes that are too tall would score above the data itself.
    if (name == "contact_iou_2d") error += 1 - value;
    if (name == "interpenetration" || name == "outside_floor") error += value;
  }
  scores.metrics.emplace_back("category_kl", category_kl);
  scores.metrics.emplace_back("layout_error", error);
  scores.protocol = {
      {"layouts",
       absl::StrCat(config.eval().layouts(), " for each room, from ",
                    EvalConfig::Source_Name(config.eval().source()))},
      {"contact",
       config.sampling().protocol() == SamplingConfig::RELEASED
           ? "as released: mirrored yaw, and placeholder humans in the mean"
           : "true yaw; the share of each human inside its best box"}};
  return scores;
}

}  // namespace

Job Furnisher::NewJob(const Room& room, int walk, int number) const {
  return {&room, walk,
          DeriveKey(DeriveKey(config.trainer().seed(), room.id), number)};
}

at::Tensor ImageOf(const Canvas& canvas) {
  at::Tensor image = at::empty({canvas.height(), canvas.width(), 3}, at::kByte);
  std::ranges::copy(canvas.pixels(), image.data_ptr<uint8_t>());
  return image;
}

std::string FileStem(const std::string& id) {
  return absl::StrReplaceAll(id, {{"/", "+"}});
}

absl::StatusOr<Scores> ScoreLayouts(const Furnisher& furnisher,
                                    const RoomDataset& data,
                                    const std::optional<Path>& out) {
  constexpr int64_t kLayoutsAtOnce = 2048;
  const int each = furnisher.config.eval().layouts();
  const bool draws = out && furnisher.config.eval().top_views();
  const Scorer scorer(furnisher.config, furnisher.statistics);
  std::vector<Tally> rooms(data.size());
  std::vector<double> real(furnisher.statistics.types.size()), made = real;
  for (int64_t next = 0; next < data.size();) {
    const int64_t first = next;
    std::vector<Job> jobs;
    for (; next < data.size() && std::ssize(jobs) < kLayoutsAtOnce; ++next) {
      const Room& room = data.room(next);
      for (int number = 0; number < each; ++number)
        jobs.push_back(
            furnisher.NewJob(room, data.EvaluationWalk(next), number));
      for (const Piece& piece : room.furniture) ++real[piece.label];
      if (draws) {
        RETURN_IF_ERROR(
            WriteTopView(furnisher, room, room.furniture, *out / "real", 0));
      }
    }
    const std::vector<Layout> layouts = MakeLayouts(furnisher, jobs);
    for (int64_t i = 0; i < std::ssize(jobs); ++i) {
      const Room& room = *jobs[i].room;
      rooms[first + i / each] +=
          scorer.Score(room, Walked(room, jobs[i].walk), layouts[i]);
      for (const Piece& piece : layouts[i]) ++made[piece.label];
      if (draws) {
        RETURN_IF_ERROR(WriteTopView(furnisher, room, layouts[i],
                                     *out / "generated", i % each));
      }
    }
  }
  return Summarize(furnisher.config, rooms, CategoryKl(real, made));
}

Picture DrawLayouts(const Furnisher& furnisher, const RoomDataset& data) {
  constexpr int kRooms = 4, kSamples = 3, kSide = 320;
  const int64_t rooms = std::min<int64_t>(kRooms, data.size());
  std::vector<Job> jobs;
  for (int64_t index = 0; index < rooms * kSamples; ++index) {
    const int64_t room = index / kSamples;
    jobs.push_back(furnisher.NewJob(data.room(room), data.EvaluationWalk(room),
                                    static_cast<int>(index % kSamples)));
  }
  const std::vector<Layout> layouts = furnisher.Run(jobs);
  std::vector<at::Tensor> cells;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto draw = [&](const Layout& layout) {
      cells.push_back(ImageOf(DrawPlan(
          {*jobs[i].room, jobs[i].walk, layout, furnisher.statistics.types,
           furnisher.config.model().room_side()},
          kSide)));
    };
    if (i % kSamples == 0) draw(jobs[i].room->furniture);
    draw(layouts[i]);
  }
  return {"layouts",
          "Each row is a room: its own furniture, then three samples. Grey is "
          "walked floor, red is a human, and a thick edge is a front.",
          at::stack(cells)
              .view({rooms, 1 + kSamples, kSide, kSide, 3})
              .transpose(1, 2)
              .reshape({rooms * kSide, -1, 3})};
}

}  // namespace quintet::mime
