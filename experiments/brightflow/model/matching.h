// The two additions to RAFT's matching: GMA's global attention (Jiang,
// Campbell, Lu, Li and Hartley 2021) and SCV's sparse volume (Jiang, Lu, Li and
// Hartley 2021).

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_MATCHING_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_MATCHING_H_

#include <functional>

#include "experiments/brightflow/model/encoder.h"

namespace quintet::brightflow {

// Takes [n, height, width, heads * 128] values to their attended means.
using Attend = std::function<at::Tensor(const at::Tensor&)>;

class GlobalAttention : public torch::nn::Module {
 public:
  static constexpr int64_t kWidth = 128;
  // With positions, in cells of the context.
  static constexpr int64_t kLargestSide = 160;

  explicit GlobalAttention(const ModelConfig& config);

  Attend Over(Filters& filters, const at::Tensor& context) const;

 private:
  at::Tensor PositionScores(const at::Tensor& queries) const;

  int64_t heads_;
  ModelConfig::Attention kind_;
  Conv to_queries_and_keys_;
  std::array<at::Tensor, 2> embeddings_;  // Of steps down and across.
  at::Tensor steps_;                      // [query, key]: rows of those.
};

// Each pixel's few best matches anywhere in the other frame.
class SparseMatches {
 public:
  static constexpr int64_t kLevels = 5, kRadius = 4;
  static constexpr int64_t kChannels =
      kLevels * (2 * kRadius + 1) * (2 * kRadius + 1);

  SparseMatches(const at::Tensor& source, const at::Tensor& target,
                int64_t count);

  // [n, height, width, kChannels]: their strengths, spread into a window around
  // the flow at each level. The flow gets no gradient.
  at::Tensor Lookup(const at::Tensor& flow) const;

 private:
  at::Tensor strengths_;  // [n, height, width, count]
  at::Tensor moves_;      // [n, height, width, count, 2]
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_MATCHING_H_
