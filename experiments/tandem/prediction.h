#ifndef QUINTET_EXPERIMENTS_TANDEM_PREDICTION_H_
#define QUINTET_EXPERIMENTS_TANDEM_PREDICTION_H_

#include "experiments/tandem/data/scene.h"
#include "experiments/tandem/model/cva_mvsnet.h"

namespace quintet::tandem {

// Writes the scene's depth and confidence images, colour pictures and fused
// cloud into out/NAME, as docs/tandem.md lists them. `size` is that of the
// maps.
absl::Status PredictScene(const CvaMvsNet& model, const Scene& scene, Size size,
                          const TandemConfig& config, const Path& out);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_PREDICTION_H_
