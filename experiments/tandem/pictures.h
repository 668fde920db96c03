#ifndef QUINTET_EXPERIMENTS_TANDEM_PICTURES_H_
#define QUINTET_EXPERIMENTS_TANDEM_PICTURES_H_

#include "experiments/tandem/data/window_dataset.h"
#include "experiments/tandem/model/cva_mvsnet.h"
#include "lib/draw/picture.h"

namespace quintet::tandem {

// [height, width, 3] uint8: warm for near and cool for far, evenly in the
// logarithm, and black for 0.
at::Tensor ColorDepth(const at::Tensor& depth, double near, double far);

// The range that holds all but the extremes of a map's known depths.
std::pair<double, double> TypicalRange(const at::Tensor& depth);

// A few windows, each beside its truth, estimate, error and confidence.
absl::StatusOr<std::vector<Picture>> DrawPictures(const CvaMvsNet& model,
                                                  const WindowDataset& data);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_PICTURES_H_
