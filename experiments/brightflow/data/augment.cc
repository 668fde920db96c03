#include "experiments/brightflow/data/augment.h"

#include <ATen/ATen.h>

#include "data/color_jitter.h"
#include "data/value_noise.h"

namespace quintet::brightflow {
namespace {

// Along one axis: the part of a frame that is kept, its size after the zoom,
// and where the crop then starts.
struct Span {
  Span(int64_t size, double zoom, int64_t crop, int64_t margin,
       Random& random) {
    const int64_t whole = std::max(
        crop,
        static_cast<int64_t>(std::lround(static_cast<double>(size) * zoom)));
    const int64_t place = random.Below(whole - crop + 1);
    begin = std::max<int64_t>(0, place - margin) * size / whole;
    end = (std::min(whole, place + crop + margin) * size + whole - 1) / whole;
    zoomed = std::max(crop, (end - begin) * whole / size);
    start = std::clamp<int64_t>(place - begin * whole / size, 0, zoomed - crop);
  }

  int64_t begin, end, zoomed, start;
};

at::Tensor Jittered(const at::Tensor& pair, const AugmentConfig& config,
                    Random& random) {
  if (config.jitter() == 0 && config.hue() == 0) return pair.clone();
  const auto jitter = [&](const at::Tensor& images) {
    return ColorJitter(
        {config.jitter(), config.jitter(), config.jitter(), config.hue()},
        random)(images);
  };
  if (random.Uniform() >= config.asymmetric_chance()) return jitter(pair);
  const at::Tensor first = jitter(pair[0]);
  return at::stack({first, jitter(pair[1])});
}

// Paints boxes of `crops` in their frame's mean colour, and gives what is kept.
at::Tensor Erase(const at::Tensor& crops, double chance, Random& random) {
  at::Tensor keep = at::ones(crops.sizes().slice(0, 3), at::kByte);
  if (random.Uniform() >= chance) return keep;
  const int64_t frame = random.Below(2);
  const at::Tensor mean =
      crops[frame].mean(at::IntArrayRef{0, 1}, /*keepdim=*/false, at::kFloat);
  for (int64_t boxes = 1 + random.Below(2); boxes > 0; --boxes) {
    at::Tensor box = crops[frame], kept = keep[frame];
    for (const int axis : {0, 1}) {
      const int64_t side = std::min(50 + random.Below(50), box.size(axis) / 2);
      const int64_t start = random.Below(box.size(axis) - side);
      box = box.narrow(axis, start, side);
      kept = kept.narrow(axis, start, side);
    }
    box.copy_(mean);
    kept.zero_();
  }
  return keep;
}

}  // namespace

at::Tensor Resized(const at::Tensor& images, int64_t height, int64_t width,
                   bool smooths) {
  if (images.size(1) == height && images.size(2) == width)
    return images.contiguous();
  const at::Tensor planes = images.contiguous().movedim(3, 1);
  return (smooths ? at::_upsample_bilinear2d_aa(planes, {height, width},
                                                /*align_corners=*/false)
                  : at::upsample_bilinear2d(planes, {height, width},
                                            /*align_corners=*/false))
      .movedim(1, 3)
      .contiguous();
}

Example Augment(const at::Tensor& pair, const BrightFlowConfig& config,
                uint64_t key) {
  const AugmentConfig& augment = config.augment();
  const std::array<int64_t, 2> crop = {augment.crop_height(),
                                       augment.crop_width()};
  Random random(key, "augment");
  std::array<double, 2> zoom = {1, 1};
  if (random.Uniform() < augment.zoom_chance() || pair.size(1) < crop[0] ||
      pair.size(2) < crop[1]) {
    const double both =
        Between(augment.least_zoom(), augment.most_zoom(), random);
    const double stretch = random.Uniform() < 0.8 ? augment.stretch() : 0;
    const double least = std::max(
        static_cast<double>(crop[0] + 8) / static_cast<double>(pair.size(1)),
        static_cast<double>(crop[1] + 8) / static_cast<double>(pair.size(2)));
    for (double& factor : zoom)
      factor =
          std::max(least, std::exp2(both + Between(-stretch, stretch, random)));
  }

  // Only the part that warping can reach is resampled.
  const int64_t margin =
      config.loss().full_size_warping() ? augment.warp_margin() : 0;
  const Span rows(pair.size(1), zoom[0], crop[0], margin, random),
      columns(pair.size(2), zoom[1], crop[1], margin, random);
  at::Tensor part =
      pair.slice(1, rows.begin, rows.end).slice(2, columns.begin, columns.end);
  if (random.Uniform() < augment.flip_chance()) part = part.flip(2);
  if (random.Uniform() < augment.vertical_flip_chance()) part = part.flip(1);
  const at::Tensor plain = Resized(part, rows.zoomed, columns.zoomed);

  // The corrector warps the jittered frame too, so then all of it is jittered.
  const auto cropped = [&](const at::Tensor& canvas) {
    return canvas.narrow(1, rows.start, crop[0])
        .narrow(2, columns.start, crop[1]);
  };
  at::Tensor jittered;
  if (margin > 0 && config.model().corrector() != ModelConfig::NONE) {
    jittered =
        Resized(Jittered(part, augment, random), rows.zoomed, columns.zoomed);
  } else {
    jittered = plain.clone();
    cropped(jittered).copy_(Jittered(cropped(plain), augment, random));
  }
  return CutExample(plain, jittered, columns.start, rows.start,
                    Erase(cropped(jittered), augment.eraser_chance(), random),
                    config);
}

Example CutExample(const at::Tensor& plain, const at::Tensor& jittered,
                   int64_t left, int64_t top, const at::Tensor& keep,
                   const BrightFlowConfig& config) {
  const int64_t height = keep.size(1), width = keep.size(2),
                margin = config.loss().selfsup_margin();
  const auto cropped = [&](const at::Tensor& canvas) {
    return canvas.narrow(1, top, height).narrow(2, left, width);
  };
  Example example = {{"plain", cropped(plain)},
                     {"jittered", cropped(jittered)},
                     {"keep", keep}};
  if (config.loss().selfsup_weight() > 0) {
    const auto enlarged = [&](const at::Tensor& maps) {
      return Resized(maps.slice(1, margin, height - margin)
                         .slice(2, margin, width - margin),
                     height, width);
    };
    example["student"] = enlarged(cropped(jittered));
    example["student_keep"] =
        enlarged(keep.to(at::kFloat).unsqueeze(3)).squeeze(3);
  }
  if (!config.loss().full_size_warping()) return example;
  example["plain_canvas"] = plain;
  if (config.model().corrector() != ModelConfig::NONE)
    example["jittered_canvas"] = jittered;
  example["frames"] =
      at::tensor({left, top, plain.size(2), plain.size(1)}, at::kInt)
          .expand({2, 4});
  return example;
}

Batch Collate(std::span<const Example> examples) {
  Batch batch;
  for (const auto& [name, first] : examples[0]) {
    std::vector<int64_t> shape = first.sizes().vec();
    for (const Example& example : examples)
      std::ranges::transform(shape, example.at(name).sizes(), shape.begin(),
                             std::ranges::max);
    shape.insert(shape.begin(), std::ssize(examples));
    const at::Tensor& stacked = batch.tensors[name] =
        at::zeros(shape, first.options());
    for (int64_t index = 0; index < std::ssize(examples); ++index) {
      const at::Tensor& own = examples[index].at(name);
      stacked[index]
          .as_strided(own.sizes(), stacked[index].strides())
          .copy_(own);
    }
  }
  return batch;
}

}  // namespace quintet::brightflow
