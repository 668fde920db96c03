#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_INITIAL_SET_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_INITIAL_SET_H_

#include "experiments/setvae/model/attention.h"
#include "lib/nn/linear.h"

namespace quintet::setvae {

// The rows that the decoder starts from: draws from a Gaussian mixture, widened
// by a linear layer.
class InitialSet : public torch::nn::Module {
 public:
  explicit InitialSet(const ModelConfig& config);

  // [sets.rows, D]
  at::Tensor Forward(const PackedSets& sets, Noise& noise) const;

 private:
  bool trained_;
  at::Tensor logits_;  // Undefined for one Gaussian.
  at::Tensor means_;
  at::Tensor spreads_;  // Deviations; for one Gaussian, log variances.
  nn::Linear output_ = nullptr;
};

// [points, width]: a Fibonacci lattice on the unit sphere. `width` is at
// least 2.
at::Tensor SphereLattice(int64_t points, int64_t width);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_INITIAL_SET_H_
