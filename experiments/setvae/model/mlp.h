#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_MLP_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_MLP_H_

#include <torch/nn/module.h>

#include <memory>
#include <string>
#include <vector>

#include "lib/nn/linear.h"
#include "lib/train/noise.h"

namespace quintet::setvae {

// Batch norm over the real rows of all sets, in the original's shapes. Its
// variances are biased, and its running statistics start from the first batch.
class RowBatchNorm : public torch::nn::Module {
 public:
  explicit RowBatchNorm(int64_t width);

  at::Tensor Forward(const at::Tensor& rows);

 private:
  at::Tensor weight_, bias_, running_mean_, running_var_, batches_;
};

// `layers` times (linear, batch norm, activation, dropout), then a linear.
class Mlp : public torch::nn::Module {
 public:
  struct Options {
    int64_t inputs, hidden, outputs, layers;
    double dropout = 0;
    bool tanh = false;  // Else ReLU.
    bool batch_norm = false;
    bool residual = false;  // Adds the input before the last linear.
  };

  Mlp(const Options& options, std::string path);

  // `x` is [sets.rows, ..., inputs]. Batch norm needs it to be a matrix.
  at::Tensor Forward(const at::Tensor& x, const kernels::PackedSets& sets,
                     Noise& noise) const;

 private:
  Options options_;
  std::string path_;
  std::vector<nn::Linear> hidden_;
  std::vector<std::shared_ptr<RowBatchNorm>> norms_;
  nn::Linear out_ = nullptr;
};

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_MLP_H_
