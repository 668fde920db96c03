// From a query to the next box: its class, then its position, its yaw and its
// size, each given those before it.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_HEADS_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_HEADS_H_

#include <torch/nn/module.h>

#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "experiments/mime/config.pb.h"
#include "experiments/mime/model/layers.h"

namespace quintet::mime {

class Heads : public torch::nn::Module {
 public:
  // A [rows, 3 M] of logits, means and log scales for each of some fields.
  using Mixtures = std::vector<at::Tensor>;

  explicit Heads(const ModelConfig& config);

  // What the heads read: the query, after the extra layers if there are any.
  at::Tensor Prepare(const at::Tensor& query) const;

  at::Tensor Logits(const at::Tensor& prepared) const;

  // The mixtures of all seven fields, for one-hot `labels`. `choose` is given
  // those of the fields from `first` on, and gives their values [rows, fields]:
  // the targets in training, and draws in sampling.
  Mixtures Unroll(
      const at::Tensor& prepared, const at::Tensor& labels,
      absl::FunctionRef<at::Tensor(int first, const Mixtures&)> choose) const;

 private:
  // The MLPs of fields that share an input.
  struct Stage {
    int first = 0;
    std::array<std::vector<Linear>, 3> layers;  // By depth, then by field.
  };

  bool extra_;
  Linear logits_ = nullptr, embedding_ = nullptr;
  std::vector<Linear> extra_layers_;
  std::vector<Stage> stages_;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_HEADS_H_
