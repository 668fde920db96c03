#ifndef QUINTET_EXPERIMENTS_SETVAE_PICTURES_H_
#define QUINTET_EXPERIMENTS_SETVAE_PICTURES_H_

#include <vector>

#include "experiments/setvae/inference.h"
#include "lib/draw/picture.h"
#include "lib/draw/scatter.h"

namespace quintet::setvae {

// Where sets fall in a picture's cells. Digits fill the cell, shapes are seen
// from above and aside with y up, and other data shows its first two columns.
class Camera {
 public:
  static constexpr int64_t kColumns = 8;

  // It frames these sets.
  Camera(const DataConfig& config, const Sets& sets);

  // Colour 0 is for data, and 1 for what the model made.
  std::vector<Scatter> Row(const Sets& sets, int64_t colour) const;
  Scatter Show(const at::Tensor& points, const at::Tensor& colours) const;

  // Rows of kColumns.
  at::Tensor Grid(const Sets& sets) const;
  // Each row of data above its row of reconstructions.
  at::Tensor Pairs(const Sets& data, const Sets& reconstructions) const;

 private:
  at::Tensor axes_, offset_;  // cell = points * axes + offset
};

// What training shows at a validation.
std::vector<Picture> DrawPictures(const Inference& inference,
                                  const SetDataset& data,
                                  const DataConfig& config);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_PICTURES_H_
