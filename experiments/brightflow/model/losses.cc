#include "experiments/brightflow/model/losses.h"

#include <torch/torch.h>

#include "kernels/census/op.h"
#include "kernels/common/warp.h"
#include "kernels/occlusion/op.h"
#include "kernels/smoothness/op.h"

namespace quintet::brightflow {
namespace {

// Images here are [..., 3, height, width] float32, from 0 to 255.
at::Tensor Planar(const at::Tensor& images) {
  return images.movedim(3, 1).contiguous().to(at::kFloat);
}

// With the original's weights, in which green and blue are swapped.
at::Tensor Grey(const at::Tensor& images) {
  const std::vector<at::Tensor> rgb = images.unbind(-3);
  return (rgb[0] * 0.2989).add_(rgb[1], 0.114).add_(rgb[2], 0.587);
}

// [n, steps] to [n].
at::Tensor SumSteps(const LossConfig& config, const at::Tensor& losses) {
  return (losses * at::pow(config.sequence_weight(),
                           at::arange(losses.size(1), losses.options())))
      .sum(1);
}

at::Tensor MaskedMean(const at::Tensor& values, const at::Tensor& masks) {
  return (values * masks).sum({2, 3}) / (masks.sum({2, 3}) + 1e-6);
}

// (1 - SSIM) / 2 over 3x3 windows, and 0 on the border. Images are in [0, 1].
at::Tensor Dissimilarity(const at::Tensor& a, const at::Tensor& b) {
  const auto mean = [](const at::Tensor& x) {
    return at::avg_pool2d(x.flatten(1, 2), 3, 1).unflatten(1, {-1, 3});
  };
  const at::Tensor mean_a = mean(a), mean_b = mean(b);
  const at::Tensor squares = mean_a.square() + mean_b.square();
  const at::Tensor ssim =
      (2 * mean_a * mean_b + 1e-4) *
      (2 * (mean(a * b) - mean_a * mean_b) + 9e-4) /
      ((squares + 1e-4) *
       (mean(a.square()) + mean(b.square()) - squares + 9e-4));
  return at::pad(((1 - ssim) / 2).clamp(0, 1), {1, 1, 1, 1});
}

// [n, steps]: `images` against `canvas`, warped. Either the flows or the canvas
// may want a gradient.
at::Tensor Compare(const Comparison& weights, const at::Tensor& images,
                   const at::Tensor& canvas, const at::Tensor& flows,
                   const at::Tensor& frames, const at::Tensor& masks) {
  at::Tensor loss = at::zeros({flows.size(0), flows.size(1)}, flows.options());
  if (weights.census() > 0) {
    loss = weights.census() *
           (canvas.requires_grad()
                ? kernels::Census(
                      Grey(images),
                      kernels::Warp(Grey(canvas).unsqueeze(1), flows, frames)
                          .squeeze(2),
                      masks)
                : kernels::WarpedCensus(Grey(images), Grey(canvas), flows,
                                        frames, masks));
  }
  if (weights.l1() == 0 && weights.l1_ssim() == 0) return loss;
  const at::Tensor own = images.unsqueeze(1) / 255,
                   warped = kernels::Warp(canvas, flows, frames) / 255;
  loss = loss + (weights.l1() + 0.15 / 3 * weights.l1_ssim()) *
                    MaskedMean((own - warped).abs().sum(2), masks);
  return weights.l1_ssim() == 0
             ? loss
             : loss + 0.85 * weights.l1_ssim() *
                          MaskedMean(Dissimilarity(own, warped).mean(2), masks);
}

at::Tensor Smoothness(const LossConfig& config, const at::Tensor& images,
                      const at::Tensor& flows, const at::Tensor& keep) {
  const int order = config.smoothness_order();
  std::vector<at::Tensor> weights;
  for (const int axis : {-1, -2}) {
    const at::Tensor kept =
        keep.slice(axis, order) * keep.slice(axis, 0, -order);
    const at::Tensor edges =
        (images.slice(axis, order) - images.slice(axis, 0, -order))
            .abs_()
            .sum(1);
    // Below e^-60 a weight counts for nothing, and soon becomes a slow
    // denormal.
    const at::Tensor weight =
        (edges * (-50 / config.edge_scale())).clamp_min_(-60).exp_() * kept /
        (2 * (kept.sum({1, 2}, /*keepdim=*/true) + 1e-6));
    weights.push_back(at::pad(
        weight, {0, axis == -1 ? order : 0, 0, axis == -2 ? order : 0}));
  }
  return kernels::Smoothness(flows, at::stack(weights, 1), order);
}

// The corrector's two passes.
class Corrections {
 public:
  Corrections(const BrightFlowConfig& config, const Crops& crops,
              const at::Tensor& flows, const at::Tensor& masks,
              const CorrectFunction& correct)
      : config_(config),
        crops_(crops),
        correct_(correct),
        flow_(flows.detach().slice(1, 0, 1)),
        mask_(masks.slice(1, 0, 1)),
        trusted_(mask_ * crops.keep.unsqueeze(1)) {}

  at::Tensor Loss() const {
    const at::Tensor images = Planar(crops_.jittered),
                     canvas = Planar(crops_.jittered_canvas);
    const at::Tensor change =
        correct_(Input(images, WarpOther(canvas)), /*for_plain=*/false);
    return Compare(config_.loss().correction(), images,
                   Opposite(Corrected(canvas, change * trusted_)), flow_,
                   crops_.frames, trusted_)
        .squeeze(1);
  }

  // The corrected canvas, and where corrections were found good.
  std::pair<at::Tensor, at::Tensor> Apply(const at::Tensor& images,
                                          const at::Tensor& canvas) const {
    const at::NoGradGuard no_gradients;
    const at::Tensor warped = WarpOther(canvas);
    const at::Tensor change =
        correct_(Input(images, warped), /*for_plain=*/true);
    const auto corrected = [&](const at::Tensor& by) {
      return config_.loss().smart_clamp() ? Corrected(canvas, by).clamp_(0, 255)
                                          : Corrected(canvas, by);
    };
    at::Tensor good = at::ones_like(mask_);
    if (config_.loss().keep_good_corrections_only()) {
      const auto error = [&](const at::Tensor& other) {
        return (images - other).abs_().sum(1, /*keepdim=*/true);
      };
      good =
          (Opposite(kernels::Splat(
               flow_, error(warped) > error(WarpOther(corrected(change))))) > 0)
              .to(at::kFloat);
    }
    return {corrected(change * (trusted_ * good)), good.squeeze(1)};
  }

 private:
  at::Tensor WarpOther(const at::Tensor& canvas) const {
    return kernels::Warp(Opposite(canvas), flow_, crops_.frames).squeeze(1);
  }

  at::Tensor Input(const at::Tensor& images, const at::Tensor& warped) const {
    std::vector<at::Tensor> parts = {images * (2.0 / 255) - 1,
                                     warped * (2.0 / 255) - 1};
    const auto inside = [&] {
      return kernels::LandsInside(
                 flow_, kernels::WholeFrames(flow_.size(0), flow_.size(3),
                                             flow_.size(4), flow_.device()))
          .to(at::kFloat);
    };
    const ModelConfig::Corrector kind = config_.model().corrector();
    if (kind != ModelConfig::FRAMES)
      parts.push_back(kind == ModelConfig::WITH_CROPPED_MASK ? mask_ * inside()
                                                             : mask_);
    if (kind == ModelConfig::WITH_MASK_AND_INSIDE) parts.push_back(inside());
    return at::cat(parts, 1);
  }

  // Adds a change where each crop lies in its canvas.
  at::Tensor Corrected(const at::Tensor& canvas,
                       const at::Tensor& change) const {
    const at::Tensor corner = crops_.frames.to(at::kLong).view({-1, 4, 1, 1});
    const at::Tensor places =
        (corner.select(1, 1) +
         at::arange(change.size(2), corner.options()).unsqueeze(1)) *
            canvas.size(3) +
        corner.select(1, 0) + at::arange(change.size(3), corner.options());
    return canvas.flatten(2)
        .scatter_add(2, places.flatten(1).unsqueeze(1).expand({-1, 3, -1}),
                     255 * change.flatten(2))
        .view_as(canvas);
  }

  const BrightFlowConfig& config_;
  const Crops& crops_;
  const CorrectFunction& correct_;
  at::Tensor flow_, mask_, trusted_;  // Of the last iteration.
};

}  // namespace

Crops Crops::Whole(const at::Tensor& images) {
  return {images,
          images,
          images,
          images,
          kernels::WholeFrames(images.size(0), images.size(1), images.size(2),
                               images.device()),
          at::ones(images.sizes().slice(0, 3), images.device())};
}

Stages Stages::At(int64_t step, const BrightFlowConfig& config) {
  const bool corrects = config.model().corrector() != ModelConfig::NONE &&
                        step >= config.loss().correction_start();
  return {corrects, corrects && step >= config.loss().corrected_photo_start(),
          config.loss().selfsup_weight() > 0 &&
              step >= config.loss().selfsup_start()};
}

at::Tensor FindMasks(const LossConfig& config, const at::Tensor& flows,
                     const at::Tensor& frames, const at::Tensor& keep) {
  using enum kernels::OcclusionTest;
  return kernels::VisibleMasks(
      flows,
      config.occlusions() == LossConfig::WANG   ? kCoverage
      : config.occlusions() == LossConfig::BROX ? kConsistency
                                                : kNone,
      frames, keep);
}

FrameLosses FindFrameLosses(const BrightFlowConfig& config, Stages stages,
                            const Crops& crops, const at::Tensor& flows,
                            const CorrectFunction& correct) {
  const LossConfig& loss = config.loss();
  FrameLosses result = {.masks =
                            FindMasks(loss, flows, crops.frames, crops.keep)};
  const at::Tensor images = Planar(crops.plain);
  at::Tensor canvas = Planar(crops.plain_canvas);
  const Corrections corrections(config, crops, flows, result.masks, correct);
  if (stages.corrects) result.correction = corrections.Loss();
  if (stages.uses_corrections)
    std::tie(canvas, result.good) = corrections.Apply(images, canvas);
  result.compared_canvas = Opposite(canvas);
  result.photo =
      SumSteps(loss, Compare(loss.photo(), images, result.compared_canvas,
                             flows, crops.frames, result.masks));
  result.smooth = SumSteps(loss, Smoothness(loss, images, flows, crops.keep));
  return result;
}

at::Tensor SelfSupervision(const LossConfig& config, const at::Tensor& student,
                           const at::Tensor& teacher, const at::Tensor& keep) {
  const int64_t margin = config.selfsup_margin(), height = student.size(3),
                width = student.size(4);
  const at::Tensor middle = teacher.detach()
                                .squeeze(1)
                                .slice(2, margin, height - margin)
                                .slice(3, margin, width - margin);
  const at::Tensor target =
      at::upsample_bilinear2d(middle, {height, width}, /*align_corners=*/true);
  for (const int axis : {0, 1})
    target.select(1, axis).mul_(static_cast<double>(target.size(3 - axis)) /
                                static_cast<double>(middle.size(3 - axis)));

  at::Tensor sums;
  if (config.selfsup_distance() == LossConfig::L1) {
    sums = kernels::RobustDistance(student, target, keep);
  } else {
    const at::Tensor error = student - target.unsqueeze(1);
    const at::Tensor distance =
        config.selfsup_distance() == LossConfig::CHARBONNIER
            ? ((error.square() + 1e-6).sqrt() + 0.01).pow(0.4)
        : config.selfsup_distance() == LossConfig::HUBER
            ? at::huber_loss(error, at::zeros_like(error), at::Reduction::None)
            : (error.square() + 1).pow(0.2);
    sums = (distance.sum(2) * keep.unsqueeze(1)).sum({2, 3});
  }
  at::Tensor loss = SumSteps(config, sums) / (keep.sum({1, 2}) + 1e-6);
  if (config.selfsup_cap() == 0) return loss;
  const at::Tensor excess = loss.detach().mean() / config.selfsup_cap();
  return at::where(excess > 1, loss.detach() / excess, loss);
}

}  // namespace quintet::brightflow
