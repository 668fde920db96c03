#include "experiments/setvae/model/mlp.h"

#include <torch/torch.h>

#include "absl/strings/str_cat.h"

namespace quintet::setvae {

RowBatchNorm::RowBatchNorm(int64_t width)
    : weight_(register_parameter("weight", at::ones({width, 1}))),
      bias_(register_parameter("bias", at::zeros({width, 1}))),
      running_mean_(register_buffer("running_mean", at::zeros({1, width, 1}))),
      running_var_(register_buffer("running_var", at::ones({1, width, 1}))),
      batches_(
          register_buffer("num_batches_tracked", at::zeros({}, at::kLong))) {}

at::Tensor RowBatchNorm::Forward(const at::Tensor& rows) {
  constexpr double kMomentum = 0.1;
  constexpr double kEpsilon = 1e-5;
  at::Tensor mean = running_mean_.view(-1);
  at::Tensor variance = running_var_.view(-1);
  if (is_training()) {
    const auto [batch_variance, batch_mean] =
        at::var_mean(rows.to(at::kFloat), 0, /*unbiased=*/false);
    const at::Tensor share = at::where(batches_ == 0, 1.0, kMomentum);
    mean.lerp_(batch_mean.detach(), share);
    variance.lerp_(batch_variance.detach(), share);
    batches_.add_(1);
    mean = batch_mean;
    variance = batch_variance;
  }
  return at::addcmul(bias_.view(-1), rows - mean,
                     weight_.view(-1) * (variance + kEpsilon).rsqrt());
}

Mlp::Mlp(const Options& options, std::string path)
    : options_(options), path_(std::move(path)) {
  const auto linears = register_module("fc", torch::nn::ModuleList());
  const auto norms = register_module("bn", torch::nn::ModuleList());
  int64_t width = options.inputs;
  for (int64_t layer = 0; layer < options.layers; ++layer) {
    linears->push_back(hidden_.emplace_back(
        std::exchange(width, options.hidden), options.hidden));
    if (options.batch_norm)
      norms->push_back(
          norms_.emplace_back(std::make_shared<RowBatchNorm>(width)));
  }
  out_ = register_module("out", nn::Linear(width, options.outputs));
}

at::Tensor Mlp::Forward(const at::Tensor& x, const kernels::PackedSets& sets,
                        Noise& noise) const {
  at::Tensor y = x;
  for (size_t layer = 0; layer < hidden_.size(); ++layer) {
    y = hidden_[layer]->forward(y);
    if (options_.batch_norm) y = norms_[layer]->Forward(y);
    y = options_.tanh ? y.tanh() : y.relu();
    if (is_training() && options_.dropout > 0) {
      y = y * noise
                  .Dropout(absl::StrCat(path_, ".", layer), options_.dropout,
                           sets, y.numel() / sets.rows)
                  .view_as(y);
    }
  }
  return out_->forward(options_.residual ? y + x : y);
}

}  // namespace quintet::setvae
