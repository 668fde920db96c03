// Post-norm transformer layers over packed tokens, of which only each
// sequence's second, the query, is wanted at the end.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_TRANSFORMER_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_TRANSFORMER_H_

#include <torch/nn/modules/normalization.h>

#include <memory>
#include <vector>

#include "experiments/mime/config.pb.h"
#include "kernels/common/packed_sets.h"
#include "lib/train/noise.h"

namespace quintet::mime {

class Transformer : public torch::nn::Module {
 public:
  struct Output {
    at::Tensor first_query;  // After the first layer.
    at::Tensor query;        // [sequences, width], after the final norm
  };

  explicit Transformer(const ModelConfig& config);

  // `tokens` is [sets.rows, width]. Without `noise` there is no dropout.
  Output Encode(const at::Tensor& tokens, const kernels::PackedSets& sets,
                const Noise* noise) const;

 private:
  class Layer;

  std::vector<std::shared_ptr<Layer>> layers_;
  torch::nn::LayerNorm norm_ = nullptr;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_TRANSFORMER_H_
