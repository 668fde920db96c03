#include <torch/torch.h>

#include "data/testing/status_and_files.h"
#include "experiments/tandem/data/frames.h"
#include "experiments/tandem/data/window_dataset.h"
#include "experiments/tandem/edge_filter.h"
#include "experiments/tandem/model/loss.h"
#include "experiments/tandem/original_checkpoint.h"
#include "kernels/testing/harness.h"
#include "lib/checkpoint/weights.h"
#include "lib/testing/parity_case.h"

namespace quintet::tandem {
namespace {

using kernels::TestBackend;

TandemConfig ConfigOf(const ParityCase& recorded) {
  const auto values = [&](const std::string& key) {
    const nlohmann::json& setting = recorded.config().at(key);
    std::vector<std::string> texts;
    for (const nlohmann::json& value :
         setting.is_array() ? setting : nlohmann::json::array({setting}))
      texts.push_back(value.is_string() ? value.get<std::string>()
                                        : value.dump());
    return texts;
  };
  TandemConfig config;
  for (const auto& [key, value] : recorded.config().items()) {
    if (key == "LOSS.TERMS") {
      EXPECT_EQ(
          ApplyOriginalTerms(values(key), values("LOSS.TERM_WEIGHTS"), config),
          absl::OkStatus());
    } else if (key != "LOSS.TERM_WEIGHTS" && key != "DATA.ROOT_DIR" &&
               key != "split" && key != "weights_file") {
      EXPECT_EQ(ApplyOriginalSetting(key, values(key), config),
                absl::StatusOr<bool>(true))
          << key;
    }
  }
  return config;
}

at::Tensor Thin(const at::Tensor& tensor) {
  return tensor.flatten().slice(0, 0, {}, 211);
}

Pyramid ByStage(const ParityCase& recorded, const std::string& prefix) {
  return {recorded.Get(prefix + "stage1"), recorded.Get(prefix + "stage2"),
          recorded.Get(prefix + "stage3")};
}

Pyramid Truths(const ParityCase& recorded) {
  Pyramid truths = ByStage(recorded, "input.depth.");
  for (int stage = 0; stage < kStages; ++stage)
    truths[stage] *= recorded.Get("input.mask." + StageName(stage));
  return truths;
}

Affine AffineOf(const at::Tensor& matrix) {
  const at::Tensor values = matrix.to(at::kCPU, at::kDouble);
  Affine affine;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < values.size(1); ++column)
      affine.rows[row][column] = values[row][column].item<double>();
  }
  return affine;
}

// A case gives each stage's intrinsics, so each is projected as a last stage.
at::Tensor Projections(const ParityCase& recorded) {
  const at::Tensor poses = recorded.Get("input.cam_to_world");
  std::vector<at::Tensor> parts;
  for (int64_t sample = 0; sample < poses.size(0); ++sample) {
    for (const at::Tensor& intrinsics :
         ByStage(recorded, "input.intrinsics.")) {
      std::vector<Viewpoint> views;
      for (int64_t view = 0; view < poses.size(1); ++view)
        views.push_back({AffineOf(intrinsics[sample][view]),
                         AffineOf(poses[sample][view])});
      parts.push_back(
          at::tensor(StageProjections(views)).view({kStages, -1, 3, 4})[-1]);
    }
  }
  return at::stack(parts).unflatten(0, {-1, kStages}).to(poses.device());
}

Estimates CheckForward(ParityCase& recorded, const CvaMvsNet& model,
                       const at::Tensor& images, const at::Tensor& projections,
                       const at::Tensor& range) {
  const Pyramid features = model.Features(images);
  std::vector<StageTrace> traces;
  const Estimates estimates =
      model.Estimate(features, projections, range, &traces);
  for (int stage = 0; stage < kStages; ++stage) {
    const std::string name = StageName(stage);
    const kernels::SweepGeometry& geometry = traces[stage].geometry;
    const at::Tensor planes =
        geometry.nearest.unsqueeze(1) +
        geometry.step.unsqueeze(1) *
            at::arange(geometry.planes, range.options()).view({-1, 1, 1});
    recorded.Check("output.thin.features." + name,
                   Thin(features[stage].movedim(-1, 2)));
    recorded.Check("output.thin.planes." + name, Thin(planes));
    recorded.Check("output.thin.cost." + name,
                   Thin(traces[stage].cost.movedim(-1, 1)));
    recorded.Check("output.thin.logits." + name, Thin(traces[stage].logits));
    recorded.Check("output.depth." + name, estimates[stage].depth);
    if (recorded.Has("output.confidence." + name))
      recorded.CheckMost("output.confidence." + name,
                         estimates[stage].confidence, 0.01, 0.005);
  }
  return estimates;
}

Estimates CheckForward(ParityCase& recorded, const CvaMvsNet& model) {
  return CheckForward(
      recorded, model, recorded.Get("input.image").movedim(2, -1),
      Projections(recorded),
      at::stack(
          {recorded.Get("input.depth_min"), recorded.Get("input.depth_max")},
          1));
}

// Each term's mean, as the trainer forms it.
std::map<std::string, at::Tensor> Means(const LossConfig& config, bool metrics,
                                        const Estimates& estimates,
                                        const Pyramid& truths) {
  const at::Tensor values = DepthTermValues(config, metrics, estimates, truths);
  std::map<std::string, at::Tensor> means;
  for (const Term& term : DepthTerms(config, metrics)) {
    const at::Tensor mean =
        values[std::ssize(means)].sum() / CountTruth(truths).at(term.count);
    means[term.name] = mean;
  }
  return means;
}

at::Tensor CheckLosses(ParityCase& recorded, const LossConfig& config,
                       const Estimates& estimates) {
  const std::map<std::string, at::Tensor> means =
      Means(config, /*metrics=*/false, estimates, Truths(recorded));
  std::map<std::string, at::Tensor> losses;
  for (const Term& term : DepthTerms(config, /*metrics=*/false)) {
    for (const std::string& name :
         {term.name.substr(term.name.find('.') + 1), std::string("total_loss")})
      losses[name] = term.weight * means.at(term.name) +
                     (losses.contains(name) ? losses[name] : at::zeros({}));
  }
  for (const auto& [name, loss] : losses)
    recorded.Check("output." + name, loss);
  return losses["total_loss"];
}

at::Tensor Edges(const ParityCase& recorded, const at::Tensor& depths) {
  std::vector<at::Tensor> edges;
  for (int64_t sample = 0; sample < depths.size(0); ++sample)
    edges.push_back(FindEdges(
        depths[sample].detach().cpu(),
        recorded.Get("input.discard_percentage")[sample].item<double>()));
  return at::stack(edges).to(depths.device());
}

void ReplayTraining(ParityCase& recorded, const TandemConfig& config) {
  CvaMvsNet model(config.model());
  recorded.LoadWeights(model);
  CheckLosses(recorded, config.loss(), CheckForward(recorded, model))
      .backward();
  recorded.CheckGradients(model);
  for (const auto& buffer : model.named_buffers()) {
    if (recorded.Has("output.after." + buffer.key()))
      recorded.Check("output.after." + buffer.key(), buffer.value());
  }
}

void ReplayInference(ParityCase& recorded, const TandemConfig& config) {
  CvaMvsNet model(config.model());
  recorded.LoadWeights(model);
  model.eval();
  const at::NoGradGuard no_gradients;
  const Estimates estimates = CheckForward(recorded, model);
  for (int stage = 0; stage < kStages; ++stage) {
    const auto& [depth, confidence] = estimates[stage];
    const at::Tensor edges = Edges(recorded, depth);
    recorded.CheckMost("output.filtered_depth." + StageName(stage),
                       depth.masked_fill(edges, 0), 0.01, 0.005);
    recorded.CheckMost("output.filtered_confidence." + StageName(stage),
                       confidence.masked_fill(edges, 0), 0.01, 0.005);
  }
}

void ReplayMetrics(ParityCase& recorded, const TandemConfig& config) {
  Estimates estimates;
  for (int stage = 0; stage < kStages; ++stage)
    estimates[stage].depth =
        recorded.Get("input.estimate." + StageName(stage)).requires_grad_();
  CheckLosses(recorded, config.loss(), estimates).backward();
  LossConfig others;
  others.set_abs_rel(1);
  others.set_grad(1);
  const std::map<std::string, at::Tensor> means =
      Means(others, /*metrics=*/true, estimates, Truths(recorded));
  const at::Tensor values =
      DepthTermValues(others, /*metrics=*/true, estimates, Truths(recorded));
  int64_t row = 0;
  for (const Term& term : DepthTerms(others, /*metrics=*/true)) {
    const at::Tensor per_image = values[row++];
    if (!recorded.Has("output.metric." + term.name)) continue;
    recorded.Check("output.metric." + term.name, means.at(term.name));
    recorded.Check("output.per_image." + term.name, per_image);
  }
  for (int stage = 0; stage < kStages; ++stage) {
    const std::string name = StageName(stage);
    recorded.Check("grad.input.estimate." + name,
                   estimates[stage].depth.grad());
    recorded.Check("output.term.abs_rel." + name,
                   means.at(name + ".abs_rel_loss"));
    recorded.Check("output.term.grad." + name, means.at(name + ".grad_loss"));
  }
  const at::Tensor& depth = estimates.back().depth;
  recorded.Check("output.edge_filter.stage3",
                 depth.masked_fill(Edges(recorded, depth), 0));
}

void CheckCameras(ParityCase& recorded, const std::vector<Viewpoint>& views,
                  Size size) {
  const auto stacked = [&](const auto& matrix_of) {
    std::vector<at::Tensor> matrices;
    for (const Viewpoint& view : views) {
      Affine matrix = matrix_of(view);
      matrices.push_back(
          at::cat({at::from_blob(matrix.rows.data(), {3, 4}, at::kDouble),
                   at::eye(4, at::kDouble).slice(0, 3)}));
    }
    return at::stack(matrices).unsqueeze(0);
  };
  recorded.Check("output.batch.cam_to_world",
                 stacked([](const Viewpoint& view) { return view.to_world; }));
  for (int stage = 0; stage < kStages; ++stage) {
    const auto intrinsics = [&](const Viewpoint& view) {
      const auto& k = view.intrinsics.rows;
      return Camera{k[0][0], k[1][1], k[0][2], k[1][2], size}
          .Resized(
              {size.width / Reduction(stage), size.height / Reduction(stage)})
          .Matrix();
    };
    recorded.Check("output.batch.intrinsics." + StageName(stage),
                   stacked(intrinsics).slice(2, 0, 3).slice(3, 0, 3));
  }
}

// Its files are named from the folder that holds the cases' root.
void ReplayScene(ParityCase& recorded, const TandemConfig& config,
                 const Path& root, at::Device device) {
  const auto text = [&](const char* key) {
    return recorded.config().at(key).get<std::string>();
  };
  CvaMvsNet model(config.model());
  ASSERT_OK(
      LoadWeights(ReadCheckpoint(root / text("weights_file"), Purpose::kUse)
                      .value()
                      .weights,
                  /*strict=*/true, model));
  model.to(device);
  model.eval();
  const at::NoGradGuard no_gradients;
  const std::vector<Scene> scenes =
      ReadSplit(root / text("DATA.ROOT_DIR"), text("split"), config.data(), 0,
                /*needs_truth=*/true)
          .value();
  const WindowDataset data(scenes, config.data(), std::nullopt);
  CheckCameras(recorded,
               Viewpoints(scenes[0], scenes[0].windows[0], data.image_size()),
               data.image_size());
  std::map<std::string, double> means;
  for (int64_t index = 0; index < data.size(); ++index) {
    Batch batch = data.Load(std::array{SampleDraw{index}}).value();
    for (auto& [name, tensor] : batch.tensors) tensor = tensor.to(device);
    const at::Tensor &images = batch.tensors["images"],
                     &projections = batch.tensors["projections"],
                     &range = batch.tensors["range"];
    if (index == 0) {
      recorded.Check("output.thin.image", Thin(images.movedim(-1, 2) / 255));
      for (int stage = 0; stage < kStages; ++stage)
        recorded.Check("output.thin.truth." + StageName(stage),
                       Thin(TruthsOf(batch)[stage]));
    }
    const Estimates estimates =
        index == 0 ? CheckForward(recorded, model, images, projections, range)
                   : model.Estimate(model.Features(images), projections, range);
    for (const auto& [name, mean] :
         Means({}, /*metrics=*/true, estimates, TruthsOf(batch)))
      means[name] += mean.item<double>() / static_cast<double>(data.size());
  }
  for (const auto& [name, mean] : means) {
    if (!recorded.Has("output.metric." + name)) continue;
    if (absl::ascii_isdigit(name.back())) {
      recorded.CheckMost("output.metric." + name, at::scalar_tensor(mean),
                         0.005, 0);
    } else {
      recorded.Check("output.metric." + name, at::scalar_tensor(mean));
    }
  }
}

using ParityTest = kernels::KernelTest;
INSTANTIATE_TEST_SUITE_P(On, ParityTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2, TestBackend::kSse2,
                                         TestBackend::kCuda,
                                         TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(ParityTest, EveryCase) {
  at::globalContext().setAllowTF32CuDNN(false);
  for (const Path& path : FindParityCases("tandem")) {
    ParityCase recorded(path, device());
    const TandemConfig config = ConfigOf(recorded);
    if (recorded.kind() == "train") {
      ReplayTraining(recorded, config);
    } else if (recorded.kind() == "infer") {
      ReplayInference(recorded, config);
    } else if (recorded.kind() == "metrics") {
      ReplayMetrics(recorded, config);
    } else if (recorded.kind() == "scene") {
      ReplayScene(recorded, config, path.parent_path() / "../..", device());
    } else {
      ADD_FAILURE() << path << " is of the unknown kind " << recorded.kind();
    }
  }
}

}  // namespace
}  // namespace quintet::tandem
