// The unsupervised losses. Each is [n]: a value for each direction of each
// pair.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_LOSSES_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_LOSSES_H_

#include <functional>

#include "experiments/brightflow/model/networks.h"

namespace quintet::brightflow {

// Crops, and the frames that they were cut from. Images are [n, ., ., 3] uint8.
struct Crops {
  // For whole frames, with nothing erased or jittered.
  static Crops Whole(const at::Tensor& images);

  at::Tensor plain, jittered;
  at::Tensor plain_canvas, jittered_canvas;
  at::Tensor frames;  // As kernels::Warp() takes them.
  at::Tensor keep;    // [n, height, width] float32: 0 where a crop is erased.
};

// Which parts of the schedule have begun.
struct Stages {
  static Stages At(int64_t step, const BrightFlowConfig& config);

  bool corrects = false, uses_corrections = false, supervises_itself = false;
};

// Gives the correction for the corrector's input. `for_plain` wants no
// gradient.
using CorrectFunction =
    std::function<at::Tensor(const at::Tensor& input, bool for_plain)>;

// Whatever its stage does not compute is undefined.
struct FrameLosses {
  at::Tensor photo, smooth, correction;
  at::Tensor masks;  // [n, steps, height, width]
  at::Tensor good;   // [n, height, width]: where a correction is used.
  at::Tensor compared_canvas;  // [n, 3, ., .]: what is warped onto each frame.
};

FrameLosses FindFrameLosses(const BrightFlowConfig& config, Stages stages,
                            const Crops& crops, const at::Tensor& flows,
                            const CorrectFunction& correct);

// As VisibleMasks(), by the config's test.
at::Tensor FindMasks(const LossConfig& config, const at::Tensor& flows,
                     const at::Tensor& frames, const at::Tensor& keep);

// `teacher` is one step, on the whole crop; the student saw its middle
// enlarged.
at::Tensor SelfSupervision(const LossConfig& config, const at::Tensor& student,
                           const at::Tensor& teacher, const at::Tensor& keep);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_LOSSES_H_
