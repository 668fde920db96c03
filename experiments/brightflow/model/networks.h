// The networks of Marsal, Chabot, Loesch and Sahbi, "BrightFlow:
// Brightness-Change- Aware Unsupervised Learning of Optical Flow", WACV 2023,
// built on Teed and Deng's RAFT.
//
// A batch holds pairs: frames 2i and 2i + 1. Flow i goes from frame i to the
// other of its pair. Flows are [n, steps, 2, height, width], the last iteration
// first.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_NETWORKS_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_NETWORKS_H_

#include "experiments/brightflow/model/update_block.h"

namespace quintet::brightflow {

// Images are padded to a multiple of this.
constexpr int64_t kSideMultiple = 8;

// Swaps the two of each pair.
inline at::Tensor Opposite(const at::Tensor& x) {
  return x.unflatten(0, {-1, 2}).flip(1).flatten(0, 1);
}

class FlowNet : public torch::nn::Module {
 public:
  struct Encoded {
    at::Tensor features, context;  // [n, ., ., channels]
  };
  // The first iteration's, for research and tests.
  struct Trace {
    at::Tensor matches, hidden, change;
  };

  explicit FlowNet(const ModelConfig& config);

  // `images` is [n, height, width, 3] uint8.
  at::Tensor Features(Filters& filters, const at::Tensor& images) const;
  at::Tensor Context(Filters& filters, const at::Tensor& images) const;
  // Both, for pairs.
  Encoded Encode(Filters& filters, const at::Tensor& images) const;

  // The flows of every iteration, or else only of the last.
  at::Tensor Refine(Filters& filters, const Encoded& source,
                    const at::Tensor& target_features, bool every_iteration,
                    Trace* trace = nullptr) const;

  const ModelConfig& config() const { return config_; }

 private:
  at::Tensor Enlarge(Filters& filters, const at::Tensor& flow,
                     const at::Tensor& hidden) const;

  ModelConfig config_;
  std::shared_ptr<Encoder> features_, context_;
  std::shared_ptr<UpdateBlock> update_;
  std::shared_ptr<GlobalAttention> attention_;
};

// Predicts the change of brightness between two frames.
class Corrector : public Encoder {
 public:
  explicit Corrector(ModelConfig::Corrector kind);

  // [n, channels, height, width] to an RGB change [n, 3, height, width], in
  // units of 255.
  at::Tensor Correct(Filters& filters, const at::Tensor& input) const;

 private:
  std::shared_ptr<OffsetHead> offsets_;
  std::shared_ptr<UpsamplingHead> upsampling_;
};

struct BrightFlow : torch::nn::Module {
  explicit BrightFlow(const ModelConfig& config);

  std::shared_ptr<FlowNet> flow;
  std::shared_ptr<Corrector> corrector;  // Or null.
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_NETWORKS_H_
