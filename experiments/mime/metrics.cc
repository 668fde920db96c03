#include "experiments/mime/metrics.h"

#include <numeric>

#include "experiments/mime/data/masks.h"
#include "experiments/mime/model/sampler.h"
#include "kernels/box_overlap/op.h"

namespace quintet::mime {
namespace {

// Real furniture touches the walls, so a sliver does not count.
constexpr double kOutsideShare = 0.1;

}  // namespace

double Collision(const Grid<float>& walked, float reach, const Box& box) {
  const float pixel = 2 * reach / static_cast<float>(walked.side);
  const auto across = static_cast<int>(box[kHalfX] / pixel);
  const auto down = static_cast<int>(box[kHalfZ] / pixel);
  const BoxFrame frame(box);
  double sum = 0;
  for (int i = -down; i < down; ++i) {
    for (int j = -across; j < across; ++j) {
      sum += Interpolate(walked, reach,
                         frame((static_cast<float>(j) + 0.5f) * pixel,
                               (static_cast<float>(i) + 0.5f) * pixel));
    }
  }
  return sum;
}

at::Tensor ContactShares(std::span<const Box> humans,
                         std::span<const Box> boxes, bool mirrored) {
  return kernels::BoxOverlap(BoxTensor(humans, mirrored).unsqueeze(1),
                             BoxTensor(boxes, mirrored));
}

double ShareOutside(const Grid<bool>& outline, float reach, const Box& box) {
  constexpr int kSamples = 20;  // Along each side.
  const auto offset = [](int index) {
    return static_cast<float>(2 * index + 1) / kSamples - 1;
  };
  const BoxFrame frame(box);
  double outside = 0;
  for (int i = 0; i < kSamples * kSamples; ++i) {
    outside += !Contains(outline, reach,
                         frame(offset(i % kSamples) * box[kHalfX],
                               offset(i / kSamples) * box[kHalfZ]));
  }
  return outside / (kSamples * kSamples);
}

double CategoryKl(std::span<const double> real,
                  std::span<const double> generated) {
  const auto total = [](std::span<const double> counts) {
    return std::max(1.0, std::reduce(counts.begin(), counts.end()));
  };
  const double real_total = total(real), generated_total = total(generated);
  double sum = 0;
  for (size_t label = 0; label < real.size(); ++label) {
    const double p = real[label] / real_total;
    sum +=
        p * std::log((p + 1e-6) / (generated[label] / generated_total + 1e-6));
  }
  return sum;
}

Tally& Tally::operator+=(const Tally& other) {
  for (double Tally::* field :
       {&Tally::layouts, &Tally::pieces, &Tally::pieces_outside,
        &Tally::collision, &Tally::walked, &Tally::layouts_with_humans,
        &Tally::contact_2d, &Tally::contact_3d})
    this->*field += other.*field;
  return *this;
}

Metrics Tally::Means() const {
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? part / whole : NAN;
  };
  return {{"interpenetration", ratio(collision, walked)},
          {"contact_iou_2d", ratio(contact_2d, layouts_with_humans)},
          {"contact_iou_3d", ratio(contact_3d, layouts_with_humans)},
          {"outside_floor", pieces_outside / std::max(pieces, 1.0)},
          {"pieces", pieces / layouts}};
}

Scorer::Scorer(const MimeConfig& config, const Statistics& statistics)
    : statistics_(statistics),
      reach_(config.model().room_side()),
      released_(config.sampling().protocol() == SamplingConfig::RELEASED) {
  const auto& named = config.eval().overhead_classes();
  for (const std::string& type : statistics.types) {
    overhead_.push_back(named.empty() ? type == "ceiling_lamp"
                                      : std::ranges::count(named, type) > 0);
  }
}

std::vector<Box> Scorer::Obstacles(const Layout& layout) const {
  std::vector<Box> boxes;
  for (const Piece& piece : layout) {
    if (!overhead_[piece.label]) boxes.push_back(piece.box);
  }
  return boxes;
}

std::vector<Box> Scorer::HumanBoxes(const Room& room) const {
  std::vector<Box> boxes;
  for (const Human& human : room.humans) boxes.push_back(human.box);
  if (!released_ || boxes.empty()) return boxes;
  // The original also counts an empty human for each piece that has none, and
  // clips them all to the furniture's bounds.
  if (room.humans[0].piece >= 0) boxes.resize(room.furniture.size());
  for (Box& box : boxes) box = statistics_.Unscale(statistics_.Scale(box));
  return boxes;
}

Tally Scorer::Score(const Room& room, const Grid<float>& walked,
                    const Layout& layout) const {
  Tally tally = {.layouts = 1, .pieces = static_cast<double>(layout.size())};
  for (const Piece& piece : layout) {
    tally.pieces_outside +=
        ShareOutside(room.outline, reach_, piece.box) > kOutsideShare;
  }
  const std::vector<Box> obstacles = Obstacles(layout);
  for (const Box& box : obstacles)
    tally.collision += Collision(walked, reach_, box);
  for (const float pixel : walked.pixels) tally.walked += pixel;

  const std::vector<Box> humans = HumanBoxes(room);
  tally.layouts_with_humans = humans.empty() ? 0 : 1;
  if (humans.empty() || obstacles.empty()) return tally;
  const at::Tensor means =
      ContactShares(humans, obstacles, released_).amax(2).mean(1);
  tally.contact_2d = means[0].item<double>();
  tally.contact_3d = means[1].item<double>();
  return tally;
}

}  // namespace quintet::mime
