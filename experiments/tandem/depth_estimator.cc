#include "experiments/tandem/depth_estimator.h"

#include <torch/torch.h>

#include "experiments/tandem/edge_filter.h"
#include "experiments/tandem/experiment.h"
#include "experiments/tandem/inference.h"
#include "kernels/common/allocator.h"
#include "lib/checkpoint/weights.h"
#include "lib/cli/recipes.h"
#include "lib/gpu/gpu.h"

namespace quintet::tandem {
namespace {

absl::StatusOr<PosedImage> Convert(const DepthEstimator::Frame& frame,
                                   Size size) {
  const Camera camera = {frame.fx, frame.fy, frame.cx, frame.cy, size};
  RETURN_IF_ERROR(camera.Check());
  if (std::ssize(frame.rgb) != int64_t{3} * size.width * size.height)
    return BadInput("expected 3 bytes for each of ", size.width, "x",
                    size.height, " pixels, found ", frame.rgb.size());
  ASSIGN_OR_RETURN(const Affine pose, Affine::FromPose(frame.camera_to_world));
  // It is only read.
  const at::Tensor image =
      at::from_blob(const_cast<uint8_t*>(frame.rgb.data()),
                    {size.height, size.width, 3}, at::kByte);
  return PosedImage{image, {camera.Matrix(), pose}, frame.id};
}

class LoadedEstimator : public DepthEstimator {
 public:
  explicit LoadedEstimator(std::shared_ptr<CvaMvsNet> model)
      : model_(std::move(model)), inference_(*model_) {}

  absl::StatusOr<DepthMap> Estimate(const Window& window) override {
    if (window.frames.size() < 2 || window.frames.size() > 64)
      return BadInput("expected 2 to 64 frames, found ", window.frames.size());
    if (std::max(window.width, window.height) > 8192)
      return BadInput("expected sides up to 8192, found ", window.width, "x",
                      window.height);
    if (!(window.near > 0 && window.far > window.near &&
          std::isfinite(window.far)))
      return BadInput("expected 0 < near < far, found ", window.near, " and ",
                      window.far);
    if (!(window.discard_percent >= 0 && window.discard_percent <= 100))
      return BadInput("expected to discard 0 to 100 percent, found ",
                      window.discard_percent);
    std::vector<PosedImage> frames;
    for (const Frame& frame : window.frames) {
      ASSIGN_OR_RETURN(
          PosedImage image,
          InContext(absl::StrCat("frame ", frames.size()),
                    Convert(frame, {window.width, window.height})));
      frames.push_back(std::move(image));
    }
    const at::NoGradGuard no_gradients;
    const auto [depth, confidence] =
        inference_.Estimate(frames, window.near, window.far);
    if (window.discard_percent > 0) {
      const at::Tensor edges = FindEdges(depth, window.discard_percent);
      depth.masked_fill_(edges, 0);
      confidence.masked_fill_(edges, 0);
    }
    const auto values = [](const at::Tensor& map) {
      return std::vector(map.data_ptr<float>(),
                         map.data_ptr<float>() + map.numel());
    };
    return DepthMap{values(depth), values(confidence)};
  }

 private:
  std::shared_ptr<CvaMvsNet> model_;
  Inference inference_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<DepthEstimator>> DepthEstimator::Load(
    const std::string& checkpoint, const Options& options) {
  kernels::InstallCpuAllocator();
  ASSIGN_OR_RETURN(const at::Device device,
                   gpu::ChooseDevice(options.device, /*local_rank=*/0));
  ASSIGN_OR_RETURN(const Checkpoint stored,
                   ReadCheckpoint(Definition(), checkpoint, Purpose::kUse));
  if (stored.config.empty() && options.recipe.empty())
    return BadInput(checkpoint,
                    " does not describe its model; name its recipe");
  ASSIGN_OR_RETURN(const std::unique_ptr<Config> config,
                   stored.config.empty()
                       ? LoadRecipe(Definition(), options.recipe)
                       : StoredConfig(Definition(), stored));
  RETURN_IF_ERROR(FinishConfig(Definition(), {}, *config));
  auto model = std::make_shared<CvaMvsNet>(
      google::protobuf::DownCastMessage<TandemConfig>(*config).model());
  RETURN_IF_ERROR(InContext(
      checkpoint, LoadWeights(stored.weights, /*strict=*/true, *model)));
  model->to(device);
  model->eval();
  return std::make_unique<LoadedEstimator>(std::move(model));
}

}  // namespace quintet::tandem
