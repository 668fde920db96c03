#include "experiments/setvae/pictures.h"

#include <torch/torch.h>

namespace quintet::setvae {
namespace {

using Rows = std::vector<std::vector<Scatter>>;
constexpr int64_t kColumns = Camera::kColumns;

// [width, 3]: towards the picture's right, its bottom, and the distance.
at::Tensor ViewAxes(int64_t width) {
  if (width != 3) {
    const at::Tensor axes = at::zeros({width, 3});
    axes[0][0] = 1;
    if (width > 1) axes[1][1] = -1;
    return axes;
  }
  const at::Tensor away = at::tensor({-0.55f, -0.35f, -0.76f});
  const at::Tensor right =
      at::linalg_cross(away, at::tensor({0.0f, 1.0f, 0.0f}));
  const at::Tensor axes =
      at::stack({right, at::linalg_cross(away, right), away}, 1);
  return axes / axes.norm(2, 0);
}

Sets Part(const Sets& sets, int64_t first) {
  return {sets.begin() + first,
          sets.begin() + std::min(first + kColumns, std::ssize(sets))};
}

// A few 3-D sets, cut to one size.
at::Tensor Clouds(const Sets& sets) {
  if (sets[0].size(1) != 3) return {};
  Sets few(sets.begin(), sets.begin() + std::min<int64_t>(4, std::ssize(sets)));
  int64_t size = 2048;
  for (const at::Tensor& set : few) size = std::min(size, set.size(0));
  for (at::Tensor& set : few) set = set.slice(0, 0, size);
  return at::stack(few);
}

Rows AtSeveralSizes(const Inference& inference, const Camera& camera,
                    const Inference::Reconstruction& source) {
  Rows rows;
  for (int64_t set = 0; set < std::min<int64_t>(2, std::ssize(source.sets));
       ++set) {
    std::vector<int64_t> sizes;
    for (const int64_t eighths : {1, 2, 4, 6, 8, 12, 16, 32})
      sizes.push_back(
          std::max<int64_t>(1, source.sets[set].size(0) * eighths / 8));
    Levels latents;
    for (const at::Tensor& level : source.latents)
      latents.push_back(level[set].expand({std::ssize(sizes), -1, -1}));
    rows.push_back(camera.Row(
        inference
            .Generate(sizes, inference.Keys("sizes", std::ssize(sizes)),
                      latents)
            .sets,
        1));
  }
  return rows;
}

std::vector<Scatter> Mixed(const Inference& inference, const Camera& camera,
                           const Inference::Reconstruction& source,
                           int64_t from, int64_t to) {
  const int64_t count = std::ssize(source.latents) + 1;
  Levels latents;
  for (const at::Tensor& level : source.latents) {
    const at::Tensor replaced =
        (at::arange(count) > std::ssize(latents)).view({-1, 1, 1});
    latents.push_back(at::where(replaced, level[to], level[from]));
  }
  const std::vector<uint64_t> keys(count, inference.Keys("mixing", 1)[0]);
  return camera.Row(inference
                        .Generate(std::vector(count, source.sets[from].size(0)),
                                  keys, latents)
                        .sets,
                    1);
}

std::vector<Scatter> Attention(const Inference& inference, const Camera& camera,
                               const SetDataset& data, int64_t index) {
  const auto [points, favourites] = inference.Attend(data, index);
  std::vector<Scatter> row;
  for (const at::Tensor& level : favourites)
    row.push_back(camera.Show(points, level + 1));
  return row;
}

}  // namespace

Camera::Camera(const DataConfig& config, const Sets& sets) {
  if (config.kind() == DataConfig::MNIST ||
      config.kind() == DataConfig::MULTI_MNIST) {
    axes_ = at::tensor({0.0f, 1.0f, 0.0f, 1.0f, 0.0f, 0.0f}).view({2, 3});
    offset_ = at::zeros({3});
    return;
  }
  const int64_t width = sets[0].size(1);
  const at::Tensor axes = ViewAxes(width);
  Sets shown;
  for (const at::Tensor& set : sets)
    shown.push_back(
        set.slice(0, 0, {}, kernels::CeilDiv(set.size(0), 512)).mm(axes));
  // A few outliers do not shrink the rest.
  const at::Tensor ends =
      at::cat(shown).nan_to_num().quantile(at::tensor({0.002f, 0.998f}), 0);
  at::Tensor extent = (ends[1] - ends[0]).clamp_min(1e-12) * 1.15;
  if (width <= 3) extent = extent.max().expand({3});
  axes_ = axes / extent;
  offset_ = 0.5 - ends.mean(0) / extent;
  if (width != 3) offset_[2] = 0;
}

Scatter Camera::Show(const at::Tensor& points,
                     const at::Tensor& colours) const {
  return {at::addmm(offset_, points, axes_), colours};
}

std::vector<Scatter> Camera::Row(const Sets& sets, int64_t colour) const {
  std::vector<Scatter> row;
  for (const at::Tensor& set : sets)
    row.push_back(Show(set, at::tensor(colour)));
  return row;
}

at::Tensor Camera::Grid(const Sets& sets) const {
  Rows rows;
  for (int64_t first = 0; first < std::ssize(sets); first += kColumns)
    rows.push_back(Row(Part(sets, first), 1));
  return DrawScatterGrid(rows);
}

at::Tensor Camera::Pairs(const Sets& data, const Sets& reconstructions) const {
  Rows rows;
  for (int64_t first = 0; first < std::ssize(data); first += kColumns) {
    rows.push_back(Row(Part(data, first), 0));
    rows.push_back(Row(Part(reconstructions, first), 1));
  }
  return DrawScatterGrid(rows);
}

std::vector<Picture> DrawPictures(const Inference& inference,
                                  const SetDataset& data,
                                  const DataConfig& config) {
  // Spread over the data, which may be sorted by class.
  std::vector<int64_t> shown(std::min(data.size(), 2 * kColumns));
  Sets inputs;
  for (int64_t& index : shown) {
    index = std::ssize(inputs) * data.size() / std::ssize(shown);
    inputs.push_back(data.set(index).points);
  }
  std::vector<int64_t> sizes(2 * kColumns);
  for (size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = inputs[i % inputs.size()].size(0);
  const Camera camera(config, inputs);
  const Inference::Reconstruction made = inference.Reconstruct(data, shown);
  const Sets samples =
      inference.Generate(sizes, inference.Keys("sample", std::ssize(sizes)))
          .sets;

  Rows paths;
  Rows mixtures;
  Rows attention;
  const int64_t count = std::ssize(shown);
  for (int64_t row = 0; row < std::min<int64_t>(2, count); ++row) {
    const int64_t other = (row + count / 2) % count;
    paths.push_back(camera.Row(
        inference.Interpolate(data, shown[row], shown[other], kColumns), 1));
    mixtures.push_back(Mixed(inference, camera, made, row, other));
    attention.push_back(Attention(inference, camera, data, shown[other]));
  }
  return {
      {"reconstructions",
       "Validation sets in grey, each above its reconstruction.",
       camera.Pairs(inputs, made.sets), Clouds(made.sets)},
      {"samples", "New sets from the prior.", camera.Grid(samples),
       Clouds(samples)},
      {"sizes", "One set's latents, decoded at 1/8 to 4 times its size.",
       DrawScatterGrid(AtSeveralSizes(inference, camera, made))},
      {"interpolation", "From one set's latents to another's.",
       DrawScatterGrid(paths)},
      {"mixing",
       "Each column takes one more level from the other set, coarsest first.",
       DrawScatterGrid(mixtures)},
      {"attention",
       "By level, coarsest first: the latent that each point attends to most.",
       DrawScatterGrid(attention)}};
}

}  // namespace quintet::setvae
