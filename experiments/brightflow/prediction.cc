#include "experiments/brightflow/prediction.h"

#include <torch/torch.h>

#include <future>

#include "data/formats/flow.h"
#include "data/formats/png.h"
#include "experiments/brightflow/data/pair_dataset.h"
#include "experiments/brightflow/inference.h"
#include "experiments/brightflow/model/losses.h"
#include "experiments/brightflow/pictures.h"
#include "kernels/common/warp.h"
#include "lib/loggers/console.h"

namespace quintet::brightflow {
namespace {

constexpr std::array kFolders = {"flows", "pictures", "occlusions"};

// `visible` may be undefined.
absl::Status WriteResults(const PredictConfig& config, const Path& out,
                          const std::string& name, const at::Tensor& flow,
                          const at::Tensor& visible) {
  if (!flow.isfinite().all().item<bool>())
    return absl::InternalError(absl::StrCat(
        "the flow of ", name, " is not finite; check the weights"));
  const auto write = [&](const char* folder, const char* extension,
                         const std::string& bytes) {
    const Path path = out / folder / (name + extension);
    RETURN_IF_ERROR(MakeFolders(path.parent_path()));
    return WriteFile(path, bytes);
  };
  RETURN_IF_ERROR(config.format() == PredictConfig::FLO
                      ? write(kFolders[0], ".flo", EncodeFlo(flow))
                      : write(kFolders[0], ".png", EncodeKittiFlow(flow)));
  RETURN_IF_ERROR(write(kFolders[1], ".png",
                        EncodePng(ColorFlow(flow, config.picture_range() > 0
                                                      ? config.picture_range()
                                                      : TypicalLength(flow)))));
  return visible.defined()
             ? write(kFolders[2], ".png",
                     EncodePng((visible < 0.5).to(at::kByte) * 255))
             : absl::OkStatus();
}

// Results have their frames' names.
absl::Status CheckApart(const std::vector<FramePair>& pairs, const Path& out) {
  std::error_code missing;
  for (const FramePair& pair : pairs) {
    for (const char* folder : kFolders) {
      if (std::filesystem::equivalent(pair.first.parent_path(),
                                      (out / folder / pair.name).parent_path(),
                                      missing))
        return BadInput("results would replace the frames in ",
                        pair.first.parent_path().string(),
                        "; give another --out");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PredictPairs(const FlowNet& model, const BrightFlowConfig& config,
                          const std::vector<FramePair>& pairs,
                          const Path& out) {
  RETURN_IF_ERROR(CheckApart(pairs, out));
  Inference inference(model);
  // A GPU goes on while the last pair is written. A CPU has no core to spare.
  const std::launch launch = model.parameters()[0].is_cuda()
                                 ? std::launch::async
                                 : std::launch::deferred;
  std::future<absl::Status> written =
      std::async(std::launch::deferred, &absl::OkStatus);
  at::Tensor second_image;
  Inference::Frame second;
  for (size_t index = 0; index < pairs.size(); ++index) {
    SetStatusLine(absl::StrCat(index, " of ", pairs.size(), " pairs"));
    const FramePair& pair = pairs[index];
    const bool follows = index > 0 && pairs[index - 1].second == pair.first;
    ASSIGN_OR_RETURN(
        const at::Tensor first_image,
        follows ? second_image : ReadFrame(pair.first, config.data()));
    ASSIGN_OR_RETURN(second_image, ReadFrame(pair.second, config.data()));
    RETURN_IF_ERROR(CheckSameSize(pair, first_image, second_image));
    RETURN_IF_ERROR(InContext(
        pair.first.string(), CheckFrameSize(model.config(), first_image.size(0),
                                            first_image.size(1))));
    Inference::Frame first = follows ? second : inference.Encode(first_image);
    second = inference.Encode(second_image);
    const at::Tensor flow = inference.Flow(first, second);
    at::Tensor visible;
    if (config.predict().occlusions()) {
      LossConfig test = config.loss();
      if (test.occlusions() == LossConfig::NONE)
        test.set_occlusions(LossConfig::WANG);
      const at::Tensor flows = at::stack({flow, inference.Flow(second, first)});
      visible = FindMasks(test, flows.unsqueeze(1),
                          kernels::WholeFrames(2, flow.size(1), flow.size(2),
                                               flow.device()),
                          at::ones_like(flow))[0][0]
                    .cpu();
    }
    RETURN_IF_ERROR(written.get());
    written = std::async(launch, &WriteResults, config.predict(), out,
                         pair.name, flow.cpu(), visible);
  }
  SetStatusLine("");
  RETURN_IF_ERROR(written.get());
  LOG(INFO) << pairs.size() << (pairs.size() == 1 ? " pair, " : " pairs, ")
            << model.config().iterations() << " iterations each";
  return absl::OkStatus();
}

}  // namespace quintet::brightflow
