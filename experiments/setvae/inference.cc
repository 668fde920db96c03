#include "experiments/setvae/inference.h"

#include <ATen/Parallel.h>
#include <torch/torch.h>

#include "data/random.h"

namespace quintet::setvae {
namespace {

// run(first, count) on runs of sets. On a CPU, a run's rows stay in the caches.
void ForBatches(const std::vector<int64_t>& sizes, at::Device device,
                absl::FunctionRef<void(int64_t, int64_t)> run) {
  const int64_t most_rows =
      device.is_cpu() ? int64_t{8192} * at::get_num_threads() : 1 << 20;
  for (int64_t first = 0, end = 0; first < std::ssize(sizes); first = end) {
    for (int64_t rows = 0; end < std::ssize(sizes) &&
                           (end == first || rows + sizes[end] <= most_rows);) {
      rows += std::max<int64_t>(sizes[end++],
                                64);  // A small set still has its latents.
    }
    run(first, end - first);
  }
}

// Gathers each level's tensors over batches.
class LevelJoiner {
 public:
  void Add(const Levels& levels) {
    parts_.resize(levels.size());
    for (size_t level = 0; level < levels.size(); ++level)
      parts_[level].push_back(levels[level].to(at::kCPU, at::kFloat));
  }
  Levels Join() const {
    Levels levels;
    for (const Levels& parts : parts_) levels.push_back(at::cat(parts));
    return levels;
  }

 private:
  std::vector<Levels> parts_;
};

void AddSets(const at::Tensor& points, at::IntArrayRef sizes, Sets& sets) {
  for (const at::Tensor& set : points.cpu().split_with_sizes(sizes))
    sets.push_back(set);
}

}  // namespace

std::vector<int64_t> FirstIndices(int64_t count) {
  std::vector<int64_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Inference::Inference(const SetVae& model, int64_t padded_size, uint64_t seed)
    : model_(model),
      device_(model.parameters()[0].device()),
      padded_size_(padded_size),
      seed_(seed) {}

std::vector<uint64_t> Inference::Keys(std::string_view purpose, int64_t count,
                                      int64_t first) const {
  std::vector<uint64_t> keys(count);
  for (uint64_t& key : keys)
    key = DeriveKey(DeriveKey(seed_, purpose), first++);
  return keys;
}

Inference::Reconstruction Inference::Generate(const std::vector<int64_t>& sizes,
                                              const std::vector<uint64_t>& keys,
                                              const Levels& latents) const {
  Reconstruction result;
  LevelJoiner drawn;
  ForBatches(sizes, device_, [&](int64_t first, int64_t count) {
    const at::IntArrayRef part(&sizes[first], count);
    Noise noise = NoiseFor(std::span(keys).subspan(first, count));
    SetVae::Guide guide;
    for (const at::Tensor& level : latents)
      guide.latents.push_back(level.narrow(0, first, count).to(device_));
    const SetVae::Decoded decoded =
        model_.Decode(PackedSets::FromSizes(part, device_), guide, noise);
    AddSets(decoded.points, part, result.sets);
    drawn.Add(decoded.latents);
  });
  result.latents = drawn.Join();
  return result;
}

Inference::Reconstruction Inference::Reconstruct(
    const SetDataset& data, const std::vector<int64_t>& indices,
    bool decode) const {
  Sets inputs;
  std::vector<int64_t> sizes;
  std::vector<uint64_t> keys;
  for (const int64_t index : indices) {
    sizes.push_back(inputs.emplace_back(data.set(index).points).size(0));
    keys.push_back(KeyOf(data.set(index)));
  }
  Reconstruction result;
  LevelJoiner features;
  LevelJoiner latents;
  ForBatches(sizes, device_, [&](int64_t first, int64_t count) {
    const at::IntArrayRef part(&sizes[first], count);
    const PackedSets sets = PackedSets::FromSizes(part, device_);
    Noise noise = NoiseFor(std::span(keys).subspan(first, count));
    const SetVae::Guide guide = {model_.Encode(
        at::cat(at::TensorList(&inputs[first], count)).to(device_), sets,
        padded_size_, noise)};
    features.Add(guide.features);
    if (!decode) return;
    const SetVae::Decoded decoded = model_.Decode(sets, guide, noise);
    AddSets(decoded.points, part, result.sets);
    latents.Add(decoded.latents);
  });
  result.features = features.Join();
  result.latents = latents.Join();
  return result;
}

Sets Inference::Interpolate(const SetDataset& data, int64_t from, int64_t to,
                            int64_t steps) const {
  const Reconstruction ends = Reconstruct(data, {from, to});
  const at::Tensor shares = at::linspace(0, 1, steps).view({-1, 1, 1});
  Levels latents;
  for (const at::Tensor& level : ends.latents)
    latents.push_back(at::lerp(level[0], level[1], shares));
  std::vector<int64_t> sizes(steps);
  for (int64_t step = 0; step < steps; ++step) {
    sizes[step] = (ends.sets[0].size(0) * (steps - 1 - step) +
                   ends.sets[1].size(0) * step) /
                  (steps - 1);
  }
  // With one key, each point moves smoothly from set to set.
  return Generate(sizes, std::vector(steps, KeyOf(data.set(from))), latents)
      .sets;
}

std::pair<at::Tensor, Levels> Inference::Attend(const SetDataset& data,
                                                int64_t index) const {
  const PointSet& set = data.set(index);
  const PackedSets sets = PackedSets::Uniform(1, set.points.size(0), device_);
  Noise noise = NoiseFor(std::array{KeyOf(set)});
  const SetVae::Guide guide = {
      .features =
          model_.Encode(set.points.to(device_), sets, padded_size_, noise),
      .keep_rows = true};
  const SetVae::Decoded decoded = model_.Decode(sets, guide, noise);
  Levels favourites;
  for (size_t level = 0; level < decoded.rows.size(); ++level) {
    favourites.push_back(model_.Attention(decoded, sets, level, noise)
                             .second.mean(0)
                             .argmax(1)
                             .cpu());
  }
  return {decoded.points.cpu(), favourites};
}

Noise Inference::NoiseFor(std::span<const uint64_t> keys) const {
  return Noise(
      at::tensor(std::vector<int64_t>(keys.begin(), keys.end())).to(device_));
}

uint64_t Inference::KeyOf(const PointSet& set) const {
  return DeriveKey(seed_, set.id);
}

}  // namespace quintet::setvae
