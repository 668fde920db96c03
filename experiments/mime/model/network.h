// MIME (Yi et al. 2023), and without humans ATISS (Paschalidou et al. 2021).
// Parameters have the original's names and shapes.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_NETWORK_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_NETWORK_H_

#include <memory>

#include "experiments/mime/data/sequences.h"
#include "experiments/mime/model/floor_encoder.h"
#include "experiments/mime/model/heads.h"
#include "experiments/mime/model/transformer.h"

namespace quintet::mime {

class Network : public torch::nn::Module {
 public:
  struct Context {
    at::Tensor tokens;  // The transformer's input.
    Transformer::Output output;
  };
  struct Prediction {
    FloorEncoder::Features floor;
    Context context;
    at::Tensor logits;
    Heads::Mixtures mixtures;
    // [4, samples]: nats for the label, translation, size and angle.
    at::Tensor losses;
  };

  explicit Network(const ModelConfig& config);

  const ModelConfig& config() const { return config_; }
  at::Device device() const { return query_token_.device(); }
  const FloorEncoder& floor_encoder() const { return *floor_encoder_; }
  const Heads& heads() const { return *heads_; }

  // `sequences` is from PackSequences(), and `floors` has the floor encoder's
  // vector for each. Without `noise` there is no dropout.
  Context Read(const at::Tensor& floors, const TensorMap& sequences,
               const Noise* noise) const;

  // For a batch of RoomDataset.
  Prediction Predict(const TensorMap& batch, const Noise* noise) const;

 private:
  ModelConfig config_;
  at::Tensor query_token_;
  std::shared_ptr<Transformer> transformer_;
  std::shared_ptr<FloorEncoder> floor_encoder_;
  Linear room_embedding_ = nullptr, class_embedding_ = nullptr;
  Linear projection_ = nullptr;
  std::shared_ptr<Heads> heads_;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_NETWORK_H_
