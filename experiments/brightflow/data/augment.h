// Makes training examples from pairs of frames, on uint8.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_AUGMENT_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_AUGMENT_H_

#include <ATen/core/Tensor.h>

#include <map>
#include <span>
#include <string>

#include "data/dataset.h"
#include "experiments/brightflow/config.pb.h"

namespace quintet::brightflow {

// Each tensor's first axis is the pair's two frames:
//   plain, jittered, student   [2, height, width, 3] uint8
//   keep, student_keep         [2, height, width]: 0 where a box is erased
// and for full-size warping:
//   plain_canvas, jittered_canvas (with a corrector)   [2, ., ., 3] uint8
//   frames                     [2, 4] int32, as kernels::Warp() takes them
using Example = std::map<std::string, at::Tensor>;

// `pair` is [2, ., ., 3] uint8.
Example Augment(const at::Tensor& pair, const BrightFlowConfig& config,
                uint64_t key);

// Cuts the crops and the student's view out of two canvases, in which the
// crop's corner is at (left, top). The jittered one is erased where `keep` is
// 0.
Example CutExample(const at::Tensor& plain, const at::Tensor& jittered,
                   int64_t left, int64_t top, const at::Tensor& keep,
                   const BrightFlowConfig& config);

// Stacks them, padding the canvases to the largest.
Batch Collate(std::span<const Example> examples);

// Bilinear, for [n, ., ., channels]. It averages when it `smooths` a reduction.
at::Tensor Resized(const at::Tensor& images, int64_t height, int64_t width,
                   bool smooths = false);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_AUGMENT_H_
