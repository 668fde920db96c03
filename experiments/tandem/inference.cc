#include "experiments/tandem/inference.h"

#include <torch/torch.h>

#include "experiments/tandem/data/frames.h"

namespace quintet::tandem {

DepthEstimate Inference::Estimate(std::span<const PosedImage> frames,
                                  double near, double far) {
  const at::Device device = model_.parameters()[0].device();
  const int64_t count = std::ssize(frames);
  const at::IntArrayRef shape = frames[0].image.sizes();
  const auto features_of = [&](const PosedImage& frame) {
    return model_.Features(
        PadImage(frame.image).to(device).unsqueeze(0).unsqueeze(0));
  };
  if (shape != at::IntArrayRef(shape_) || std::ssize(ids_) != count) {
    features_ = {};
    ids_.assign(count, -1);
    shape_ = shape.vec();
  }

  // The order of the sources does not matter, so each keeps its slot. Only the
  // reference has to move, to the first.
  const auto slot_of = [&](int64_t id) {
    return id < 0 ? count : std::ranges::find(ids_, id) - ids_.begin();
  };
  if (const int64_t slot = slot_of(frames[0].id); slot != 0 && ids_[0] >= 0) {
    const auto unwanted = std::ranges::find_if(ids_, [&](int64_t id) {
      return std::ranges::count(frames, id, &PosedImage::id) == 0;
    });
    const int64_t other = slot < count ? slot : unwanted - ids_.begin();
    if (other < count && other != 0) {
      for (const at::Tensor& maps : features_) {
        const at::Tensor first = maps[0][0].clone();
        maps[0][0].copy_(maps[0][other]);
        maps[0][other].copy_(first);
      }
      std::swap(ids_[0], ids_[other]);
    }
  }
  std::vector<const PosedImage*> slots(count);
  std::vector<const PosedImage*> fresh;
  slots[0] = frames.data();
  for (const PosedImage& frame : frames.subspan(1)) {
    const int64_t slot = slot_of(frame.id);
    if (slot < count && slots[slot] == nullptr) {
      slots[slot] = &frame;
    } else {
      fresh.push_back(&frame);
    }
  }

  std::vector<Viewpoint> views;
  auto next = fresh.begin();
  for (int64_t slot = 0; slot < count; ++slot) {
    const PosedImage& frame = slots[slot] != nullptr ? *slots[slot] : **next++;
    views.push_back(frame.view);
    if (frame.id >= 0 && frame.id == ids_[slot]) continue;
    // One image at a time stays in the processor's cache.
    const Pyramid own = features_of(frame);
    for (int stage = 0; stage < kStages; ++stage) {
      if (!features_[stage].defined())
        features_[stage] =
            at::empty(own[stage].expand({-1, count, -1, -1, -1}).sizes(),
                      at::device(device));
      features_[stage].narrow(1, slot, 1).copy_(own[stage]);
    }
    ids_[slot] = frame.id;
  }

  const DepthEstimate padded =
      model_
          .Estimate(features_,
                    at::tensor(StageProjections(views))
                        .view({1, kStages, -1, 3, 4})
                        .to(device),
                    at::tensor({near, far}, at::kFloat).view({1, 2}).to(device))
          .back();
  const auto cropped = [&](const at::Tensor& map) {
    return map[0]
        .narrow(0, 0, shape[0])
        .narrow(1, 0, shape[1])
        .to(at::kCPU, at::kFloat)
        .contiguous();
  };
  return {cropped(padded.depth), cropped(padded.confidence)};
}

}  // namespace quintet::tandem
