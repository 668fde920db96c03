// A trained SetVAE applied to any number of sets, a bounded batch at a time.
// Sets are CPU tensors [n, width] in the model's frame.

#ifndef QUINTET_EXPERIMENTS_SETVAE_INFERENCE_H_
#define QUINTET_EXPERIMENTS_SETVAE_INFERENCE_H_

#include <vector>

#include "experiments/setvae/data/set_dataset.h"
#include "experiments/setvae/model/setvae.h"

namespace quintet::setvae {

using Sets = std::vector<at::Tensor>;

// Each set has a key for its noise, so its result does not depend on the
// others.
class Inference {
 public:
  struct Reconstruction {
    Sets sets;
    Levels features;  // [sets, M, D] on the CPU
    Levels latents;   // [sets, M, Z]
  };

  // The model must be in evaluation mode, and outlive this.
  Inference(const SetVae& model, int64_t padded_size, uint64_t seed);

  // Keys for the sets first, first + 1, ... of some purpose.
  std::vector<uint64_t> Keys(std::string_view purpose, int64_t count,
                             int64_t first = 0) const;

  // From the prior, or from these latents.
  Reconstruction Generate(const std::vector<int64_t>& sizes,
                          const std::vector<uint64_t>& keys,
                          const Levels& latents = {}) const;

  // Of these sets of the data, with noise keyed by their ids. Without `decode`
  // it gives only the features.
  Reconstruction Reconstruct(const SetDataset& data,
                             const std::vector<int64_t>& indices,
                             bool decode = true) const;

  // `steps` sets from one of the data to another, in size and in latents.
  Sets Interpolate(const SetDataset& data, int64_t from, int64_t to,
                   int64_t steps) const;

  // A reconstruction, and for each level the latent [n] that each of its points
  // attends to most.
  std::pair<at::Tensor, Levels> Attend(const SetDataset& data,
                                       int64_t index) const;

 private:
  Noise NoiseFor(std::span<const uint64_t> keys) const;
  uint64_t KeyOf(const PointSet& set) const;

  const SetVae& model_;
  at::Device device_;
  int64_t padded_size_;
  uint64_t seed_;
};

// 0 to count - 1.
std::vector<int64_t> FirstIndices(int64_t count);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_INFERENCE_H_
