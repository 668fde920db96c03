#include "experiments/tandem/pictures.h"

#include <torch/torch.h>

namespace quintet::tandem {
namespace {

// Maps [0, 1] along evenly spaced colours. NaN is black.
at::Tensor Ramp(const at::Tensor& values, const std::vector<float>& stops) {
  constexpr int64_t kShades = 255;
  const at::Tensor shades =
      at::upsample_linear1d(at::tensor(stops).view({1, -1, 3}).mT(), kShades,
                            /*align_corners=*/true)[0]
          .t();
  const at::Tensor table =
      at::pad(shades, {0, 0, 0, 1}).to(at::kByte).contiguous();
  const at::Tensor indices =
      (values.clamp(0, 1) * (kShades - 1)).nan_to_num_(kShades).to(at::kLong);
  return table.index_select(0, indices.flatten()).unflatten(0, values.sizes());
}

}  // namespace

at::Tensor ColorDepth(const at::Tensor& depth, double near, double far) {
  return Ramp(
      at::where(depth > 0, (depth / near).log() / std::log(far / near), NAN),
      {160, 20, 20,  240, 110, 30, 245, 215, 70, 110, 205,
       110, 40, 160, 205, 50,  80, 190, 50,  25, 95});
}

std::pair<double, double> TypicalRange(const at::Tensor& depth) {
  const at::Tensor few =
      depth.flatten().slice(0, 0, {}, depth.numel() / 16384 + 1);
  const at::Tensor known = few.masked_select(few > 0);
  if (known.numel() == 0) return {1, 2};
  const at::Tensor ends = known.quantile(at::tensor({0.02f, 0.98f}));
  return {0.95 * ends[0].item<double>(), 1.05 * ends[1].item<double>()};
}

absl::StatusOr<std::vector<Picture>> DrawPictures(const CvaMvsNet& model,
                                                  const WindowDataset& data) {
  const at::Device device = model.parameters()[0].device();
  const Size size = data.image_size();
  const int64_t step = (size.width + 319) / 320;
  const auto tile = [&](const at::Tensor& map) {
    return map.slice(0, 0, size.height, step)
        .slice(1, 0, size.width, step)
        .cpu();
  };
  const int64_t count = std::min<int64_t>(4, data.size());
  std::vector<at::Tensor> rows;
  for (int64_t row = 0; row < count; ++row) {
    const std::array draws = {
        SampleDraw{(2 * row + 1) * data.size() / (2 * count)}};
    ASSIGN_OR_RETURN(const Batch batch, data.Load(draws));
    const auto input = [&](const char* name) {
      return batch.tensors.at(name).to(device);
    };
    const DepthEstimate estimate =
        model
            .Estimate(model.Features(input("images")), input("projections"),
                      input("range"))
            .back();
    const at::Tensor images = batch.tensors.at("images")[0];
    const at::Tensor truth = tile(TruthsOf(batch).back()[0]),
                     depth = tile(estimate.depth[0]);
    const auto [near, far] =
        TypicalRange(truth.any().item<bool>() ? truth : depth);
    const std::vector<at::Tensor> tiles = {
        tile(images[1]),
        tile(images[0]),
        ColorDepth(truth, near, far),
        ColorDepth(depth, near, far),
        Ramp(at::where(truth > 0, (depth - truth).abs() / truth * 5, NAN),
             {255, 255, 255, 250, 170, 70, 170, 20, 20}),
        Ramp(tile(estimate.confidence[0]), {0, 0, 0, 255, 255, 255})};
    rows.push_back(
        at::pad(at::stack(tiles, 1), {0, 0, 1, 1, 0, 0, 1, 1}, "constant", 128)
            .flatten(1, 2));
  }
  return std::vector<Picture>{
      {"depth",
       "A source view, the reference, its true depth (red is near, black "
       "unknown), the estimate, "
       "its relative error (dark red at 20%) and its confidence.",
       at::cat(rows)}};
}

}  // namespace quintet::tandem
