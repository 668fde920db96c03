// How well layouts suit their rooms and the people in them.

#ifndef QUINTET_EXPERIMENTS_MIME_METRICS_H_
#define QUINTET_EXPERIMENTS_MIME_METRICS_H_

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "experiments/mime/config.pb.h"
#include "experiments/mime/data/room.h"
#include "experiments/mime/data/statistics.h"
#include "lib/loggers/logger.h"

namespace quintet::mime {

// The walked pixels under a box, sampled a pixel apart in its own frame. Its
// half extents are cut to whole pixels.
double Collision(const Grid<float>& walked, float reach, const Box& box);

// [2, humans, boxes]: the share of each human's footprint, and of its volume,
// that is inside each box.
at::Tensor ContactShares(std::span<const Box> humans,
                         std::span<const Box> boxes, bool mirrored);

// The share of a box's footprint that is off the floor.
double ShareOutside(const Grid<bool>& outline, float reach, const Box& box);

// Both are counts by class.
double CategoryKl(std::span<const double> real,
                  std::span<const double> generated);

// Sums over layouts.
struct Tally {
  Tally& operator+=(const Tally& other);
  // A metric with nothing to measure, such as contact without humans, is NaN.
  Metrics Means() const;

  double layouts = 0, pieces = 0, pieces_outside = 0;
  double collision = 0, walked = 0;
  double layouts_with_humans = 0, contact_2d = 0, contact_3d = 0;
};

class Scorer {
 public:
  Scorer(const MimeConfig& config, const Statistics& statistics);

  // The boxes that can block a path or touch a human.
  std::vector<Box> Obstacles(const Layout& layout) const;

  Tally Score(const Room& room, const Grid<float>& walked,
              const Layout& layout) const;

 private:
  std::vector<Box> HumanBoxes(const Room& room) const;

  const Statistics& statistics_;
  float reach_;
  bool released_;
  std::vector<bool> overhead_;  // By label.
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_METRICS_H_
