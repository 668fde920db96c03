#ifndef QUINTET_EXPERIMENTS_TANDEM_EDGE_FILTER_H_
#define QUINTET_EXPERIMENTS_TANDEM_EDGE_FILTER_H_

#include <ATen/core/Tensor.h>

namespace quintet::tandem {

// Marks the `percent` of a depth map's pixels that differ most from their
// neighbours, as those between two surfaces do. A pixel's score is the 15th
// smallest difference in its 5x5 window, with depth 0 beyond the edge.
//
// `depth` is [height, width] float32 on the CPU, and the result is bool.
at::Tensor FindEdges(const at::Tensor& depth, double percent);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_EDGE_FILTER_H_
