// The attention blocks. Their maths is in kernels/induced_level; these hold the
// original's parameters and hand them over.

#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_ATTENTION_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_ATTENTION_H_

#include <torch/nn/module.h>

#include <string>

#include "experiments/setvae/config.pb.h"
#include "kernels/induced_level/op.h"
#include "lib/train/noise.h"

namespace quintet::setvae {

using kernels::PackedSets;

// Each module that draws noise is given its own state_dict name, `path`, to
// draw under.
class AttentionBlock : public torch::nn::Module {
 public:
  AttentionBlock(const ModelConfig& config, std::string path);

  // Rows of `sets` attend to `latents` [sets, M, D].
  kernels::Broadcast Broadcast(const at::Tensor& latents,
                               const PackedSets& sets, Noise& noise) const;
  // `points` [M, D] attend to each set's rows.
  kernels::Pool Pool(const at::Tensor& points, bool slot, int64_t padded_size,
                     Noise& noise) const;

 private:
  at::Tensor Dropout(const PackedSets& sets, Noise& noise) const;

  std::string path_;
  double dropout_;
  kernels::AttentionWeights weights_;
};

// Inducing points that summarise a set, and a way back from them to its rows.
class InducedBlock : public torch::nn::Module {
 public:
  InducedBlock(const ModelConfig& config, const std::string& path,
               int64_t points, bool slot);

  kernels::Pool Pool(int64_t padded_size, Noise& noise) const {
    return pool_->Pool(points_.squeeze(0), slot_, padded_size, noise);
  }
  kernels::Broadcast Broadcast(const at::Tensor& latents,
                               const PackedSets& sets, Noise& noise) const {
    return broadcast_->Broadcast(latents, sets, noise);
  }

 private:
  bool slot_;
  at::Tensor points_;  // [1, M, D]
  std::shared_ptr<AttentionBlock> pool_, broadcast_;
};

// A tensor with PyTorch's Xavier-uniform values.
at::Tensor Xavier(at::IntArrayRef shape);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_ATTENTION_H_
