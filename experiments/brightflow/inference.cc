#include "experiments/brightflow/inference.h"

#include <torch/torch.h>

namespace quintet::brightflow {
namespace {

int64_t Extra(int64_t side) {
  return (kSideMultiple - side % kSideMultiple) % kSideMultiple;
}

}  // namespace

at::Tensor PadFrames(const at::Tensor& frames) {
  at::Tensor padded = frames;
  for (const int axis : {1, 2}) {
    const int64_t side = frames.size(axis), extra = Extra(side);
    if (extra > 0)
      padded = padded.index_select(
          axis, (at::arange(side + extra,
                            at::device(frames.device()).dtype(at::kLong)) -
                 extra / 2)
                    .clamp_(0, side - 1));
  }
  return padded;
}

at::Tensor Unpad(const at::Tensor& maps, int64_t height, int64_t width) {
  return maps.narrow(-2, Extra(height) / 2, height)
      .narrow(-1, Extra(width) / 2, width);
}

absl::Status CheckFrameSize(const ModelConfig& config, int64_t height,
                            int64_t width) {
  constexpr int64_t kLargest = kSideMultiple * GlobalAttention::kLargestSide;
  if (config.kind() != ModelConfig::GMA ||
      config.attention() == ModelConfig::CONTENT ||
      std::max(height, width) <= kLargest)
    return absl::OkStatus();
  return BadInput("GMA's positions reach ", kLargest,
                  " px a side, but the frames have ", width, "x", height);
}

Inference::Frame Inference::Encode(const at::Tensor& image) {
  const at::Tensor padded =
      PadFrames(image.to(model_.parameters()[0].device()).unsqueeze(0));
  return {padded,
          image.size(0),
          image.size(1),
          {model_.Features(filters_, padded)}};
}

at::Tensor Inference::Flow(Frame& from, const Frame& to) {
  if (!from.encoded.context.defined())
    from.encoded.context = model_.Context(filters_, from.padded);
  return Unpad(model_.Refine(filters_, from.encoded, to.encoded.features,
                             /*every_iteration=*/false)[0][0],
               from.height, from.width);
}

FlowErrors::FlowErrors(const at::Tensor& flow, const at::Tensor& truth) {
  const at::Tensor known = truth[0].isfinite();
  const at::Tensor error = (flow - truth).square().sum(0).sqrt(),
                   length = truth.square().sum(0).sqrt();
  const auto sum = [&](const at::Tensor& values) {
    return at::where(known, values, 0).sum(at::kFloat);
  };
  pixels = sum(known);
  distance = sum(error);
  outliers = 100 * sum((error > 3) & (error > 0.05 * length));
  motion = sum(length);
}

}  // namespace quintet::brightflow
