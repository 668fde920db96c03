#include "experiments/brightflow/pictures.h"

#include <torch/torch.h>

#include <numbers>

#include "experiments/brightflow/data/augment.h"
#include "experiments/brightflow/inference.h"
#include "experiments/brightflow/model/losses.h"

namespace quintet::brightflow {
namespace {

// `turns` is from 0 to 1, clockwise from the right.
std::array<float, 3> WheelColor(float turns) {
  // Red, yellow, green, cyan, blue, magenta and red, spaced as the eye tells
  // them apart.
  constexpr float kPlaces[] = {0, 15, 21, 25, 36, 49, 55};
  constexpr float kColors[][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1},
                                  {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
  const float place = turns * kPlaces[6];
  int stop = 0;
  while (stop < 5 && place > kPlaces[stop + 1]) ++stop;
  const float share =
      (place - kPlaces[stop]) / (kPlaces[stop + 1] - kPlaces[stop]);
  std::array<float, 3> color;
  for (int c = 0; c < 3; ++c)
    color[c] =
        kColors[stop][c] + share * (kColors[stop + 1][c] - kColors[stop][c]);
  return color;
}

// [1 or 3, height, width] in [0, 1], as an image.
at::Tensor Shades(const at::Tensor& maps) {
  return (maps.clamp(0, 1) * 255)
      .to(at::kByte)
      .expand({3, -1, -1})
      .movedim(0, 2)
      .cpu();
}

// The tiles of one pair.
std::vector<at::Tensor> DrawPair(const BrightFlow& model,
                                 const BrightFlowConfig& config,
                                 const Batch& batch) {
  const at::Tensor& pair = batch.tensors.at("pair/0");
  Inference inference(*model.flow);
  const at::Tensor padded =
      PadFrames(pair).to(model.flow->parameters()[0].device());
  Inference::Frame first = inference.Encode(padded[0]),
                   second = inference.Encode(padded[1]);
  const at::Tensor flows =
      at::stack({inference.Flow(first, second), inference.Flow(second, first)})
          .unsqueeze(1);
  Filters filters;
  at::Tensor correction;
  const FrameLosses losses = FindFrameLosses(
      config, {.corrects = model.corrector != nullptr}, Crops::Whole(padded),
      flows, [&](const at::Tensor& input, bool) {
        return correction = model.corrector->Correct(filters, input);
      });
  const auto own = [&](const at::Tensor& maps) {
    return Unpad(maps, pair.size(1), pair.size(2));
  };
  const at::Tensor truth = batch.tensors.contains("truth/0")
                               ? batch.tensors.at("truth/0")[0]
                               : at::Tensor();
  const double range = TypicalLength(truth.defined() ? truth : flows[0][0]);
  std::vector<at::Tensor> tiles = {pair[0], pair[1],
                                   ColorFlow(own(flows[0][0]), range)};
  if (truth.defined()) tiles.push_back(ColorFlow(truth, range));
  tiles.push_back(Shades(own(losses.masks[0])));
  if (correction.defined())
    tiles.push_back(Shades(0.5 + 2 * own(correction[0])));
  return tiles;
}

}  // namespace

double TypicalLength(const at::Tensor& flow) {
  const at::Tensor few =
      flow.flatten(1).slice(1, 0, {}, flow[0].numel() / 16384 + 1);
  return std::fmax(few.square().sum(0).sqrt().nanquantile(0.99).item<double>(),
                   0.5);
}

at::Tensor ColorFlow(const at::Tensor& flow, double range) {
  const std::vector<at::Tensor> parts = flow.cpu().unbind();
  const at::Tensor angles = at::atan2(-parts[1], -parts[0]).contiguous(),
                   lengths =
                       (at::hypot(parts[0], parts[1]) / range).contiguous();
  at::Tensor image = at::zeros({flow.size(1), flow.size(2), 3}, at::kByte);
  at::parallel_for(
      0, angles.numel(), 1 << 14,
      [&, angle = angles.data_ptr<float>(), length = lengths.data_ptr<float>(),
       rgb = image.data_ptr<uint8_t>()](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          if (!std::isfinite(length[i])) continue;
          const std::array<float, 3> color =
              WheelColor(angle[i] / (2 * std::numbers::pi_v<float>)+0.5f);
          for (int c = 0; c < 3; ++c)
            rgb[3 * i + c] = static_cast<uint8_t>(
                255 * (1 - std::min(length[i], 1.0f) * (1 - color[c])));
        }
      });
  return image;
}

absl::StatusOr<std::vector<Picture>> DrawPictures(
    const BrightFlow& model, const BrightFlowConfig& config,
    const Dataset& data) {
  const int64_t count = std::min<int64_t>(4, data.size());
  std::vector<at::Tensor> rows;
  bool labelled = false;
  for (int64_t row = 0; row < count; ++row) {
    ASSIGN_OR_RETURN(const Batch batch,
                     data.Load(std::array{SampleDraw{
                         (2 * row + 1) * data.size() / (2 * count)}}));
    labelled = batch.tensors.contains("truth/0");
    const at::Tensor tiles = at::stack(DrawPair(model, config, batch));
    constexpr int64_t kWidth = 192;
    const at::Tensor shown = Resized(
        tiles, std::max<int64_t>(1, tiles.size(1) * kWidth / tiles.size(2)),
        kWidth, /*smooths=*/true);
    rows.push_back(at::pad(shown, {0, 0, 1, 1, 1, 1}, "constant", 128)
                       .transpose(0, 1)
                       .flatten(1, 2));
  }
  return std::vector<Picture>{
      {"flow",
       absl::StrCat(
           "Both frames; the flow (red is rightward)",
           labelled ? "; the true flow" : "",
           "; the mask (black is occluded or leaves the frame)",
           model.corrector != nullptr
               ? "; the first frame's correction (grey is none, doubled)."
               : "."),
       at::cat(rows)}};
}

}  // namespace quintet::brightflow
