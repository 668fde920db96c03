#include <torch/torch.h>

#include "data/formats/geometry.h"
#include "data/formats/image.h"
#include "data/formats/json.h"
#include "experiments/tandem/data/rooms.h"
#include "experiments/tandem/depth_estimator.h"
#include "experiments/tandem/experiment.h"
#include "experiments/tandem/fusion.h"
#include "experiments/tandem/model/loss.h"
#include "lib/cli/recipes.h"
#include "lib/testing/runs.h"

namespace quintet::tandem {
namespace {

using testing::ElementsAre;

constexpr Camera kCamera = {52, 52, 34.5, 22, {70, 45}};

// A briefly trained model, shared by the tests. With fewer rooms or planes, it
// gains too little on an untrained one to tell from rounding and the seed.
const Path& TrainedRun() {
  static const auto* const kRun = [] {
    const auto* run = new Path(NewFolder());
    EXPECT_THAT(
        Execute({"experiments/tandem/train", "--out=" + run->string(),
                 "data.generated_rooms=24", "data.width=64", "data.height=48",
                 "trainer.steps=250", "data.keyframe_spacing=0.03",
                 "augment.jitter_chance=0", "trainer.threads=1",
                 "trainer.device=cpu", "model.depth_num=[32,8,4]"}),
        Succeeds());
    return run;
  }();
  return *kRun;
}

Command Program(const std::string& name, const Path& out) {
  return {"experiments/tandem/" + name, "--checkpoint=" + TrainedRun().string(),
          "--out=" + out.string()};
}

TEST(ProgramsTest, ItLearnsAndEvalWeighsEachImageAlike) {
  const std::vector<LogRow> rows = LogRows(TrainedRun(), "val");
  const double error = Metric(rows.back(), "stage3.abs_rel");
  EXPECT_LT(error, 0.7 * Metric(rows.front(), "stage3.abs_rel"));

  const Path out = NewFolder();
  ASSERT_THAT(Execute(Program("eval", out) +
                      Command{"trainer.validation.batch_size=7"}),
              Succeeds());
  EXPECT_NEAR(Json::parse(Bytes(out / "metrics.json"))
                  .at("stage3.abs_rel")
                  .get<double>(),
              error, 1e-5);
}

TEST(ProgramsTest, PredictsAnySizeWithoutTruth) {
  const Path footage = NewFolder(), out = NewFolder();
  const std::vector<RoomFrame> frames = RenderRoom(99, kCamera);
  ASSERT_OK(WriteRoom(footage / "walk", frames, kCamera));
  std::filesystem::remove_all(footage / "walk/depths");
  const Command input = {"--input=" + (footage / "walk").string(),
                         "data.width=0", "data.height=0",
                         "data.keyframe_spacing=0.01"};
  ASSERT_THAT(Execute(Program("predict", out) + input),
              Exits(0, "16 depth maps"));
  const at::Tensor depth =
      ParseFile(out / "walk/depths/000007.png", ParseWidePng)
          ->squeeze(2)
          .to(at::kFloat) /
      1000;
  EXPECT_LT((depth / frames[7].depth - 1).abs().median().item<float>(), 0.15);
  EXPECT_THAT(
      ParseFile(out / "walk/confidence/000007.png", ParseWidePng)->sizes(),
      ElementsAre(45, 70, 1));
  EXPECT_GT(ReadGeometry(out / "walk/scene.ply")->points.size(0), 1000);
  EXPECT_THAT(Execute(Program("predict", footage) + input),
              Exits(2, "would replace its files"));
  EXPECT_THAT(Execute({"experiments/tandem/example", TrainedRun()}),
              Exits(0, "keyframe 5: median depth"));
}

TEST(ProgramsTest, TheLibraryGivesTheSameDepthWithAndWithoutIds) {
  const std::vector<RoomFrame> frames = RenderRoom(99, kCamera);
  const auto remembering = DepthEstimator::Load(TrainedRun(), {}).value();
  const auto forgetting = DepthEstimator::Load(TrainedRun(), {}).value();
  const auto window_of = [&](const std::vector<int>& indices, bool named) {
    DepthEstimator::Window window = {
        .width = 70, .height = 45, .near = 0.5, .far = 7};
    for (const int index : indices) {
      const RoomFrame& frame = frames[index];
      DepthEstimator::Frame& view = window.frames.emplace_back(
          std::span(frame.image.data_ptr<uint8_t>(), frame.image.numel()), 52,
          52, 34.5, 22);
      for (int i = 0; i < 16; ++i)
        view.camera_to_world[i] = i < 12    ? frame.to_world.rows[i / 4][i % 4]
                                  : i == 15 ? 1
                                            : 0;
      view.id = named ? index : -1;
    }
    return window;
  };
  for (const std::vector<int>& indices :
       std::vector<std::vector<int>>{{1, 0, 2},
                                     {2, 1, 3},
                                     {4, 3, 2},
                                     {4, 5, 5},
                                     {5, 5, 4},
                                     {6, 5},
                                     {5, 6}}) {
    EXPECT_TRUE(at::allclose(
        at::tensor(remembering->Estimate(window_of(indices, true))->depth),
        at::tensor(forgetting->Estimate(window_of(indices, false))->depth),
        1e-3));
  }
  DepthEstimator::Window window = window_of({1, 2}, true);
  window.discard_percent = 20;
  EXPECT_NEAR(std::ranges::count(remembering->Estimate(window)->depth, 0.0f),
              70 * 45 / 5.0, 2);
  window.width = 71;
  EXPECT_THAT(remembering->Estimate(window),
              IsBadInput("frame 0: expected 3 bytes"));
}

TEST(FusionTest, KeepsOnlyWhatOtherViewsConfirm) {
  const auto wall = [](double x, double depth) {
    return PosedDepth{
        at::full({45, 70}, depth),
        at::full({45, 70, 3}, 9, at::kByte),
        {kCamera.Matrix(),
         Affine::FromQuaternion({1, 0, 0, 0}, {x, 0, 0}).value()}};
  };
  const PosedDepth left = wall(-0.05, 2), right = wall(0.05, 2),
                   wrong = wall(0, 2.2);
  PointCloud cloud(0.5);
  EXPECT_EQ(cloud.Add(wrong, std::array{&left, &right}, {}), 0);
  EXPECT_GT(cloud.Add(wall(0, 2), std::array{&left, &right, &wrong}, {}), 0.9);
  EXPECT_LT(cloud.size(), 40);
  EXPECT_TRUE(
      ParsePly(cloud.Ply())->points.select(1, 2).allclose(at::tensor(2.0f)));
}

TEST(LossTest, AnImageWithoutTruthCountsForNothing) {
  LossConfig config;
  config.set_abs_rel(1);
  config.set_grad(1);
  const at::Tensor depth = at::ones({2, 8, 8}).requires_grad_();
  const at::Tensor truth = at::stack({at::zeros({8, 8}), at::rand({8, 8}) + 1});
  const at::Tensor values =
      DepthTermValues(config, /*metrics=*/true, {{{depth}, {depth}, {depth}}},
                      {truth, truth, truth});
  values.sum().backward();
  EXPECT_FALSE(values.select(1, 0).any().item<bool>() ||
               depth.grad()[0].any().item<bool>());
  EXPECT_TRUE(depth.grad().isfinite().all().item<bool>());
  EXPECT_EQ(CountTruth({truth, truth, truth}).at("stage2.images"), 1);
}

TandemConfig ConfigOf(const Checkpoint& checkpoint) {
  return google::protobuf::DownCastMessage<TandemConfig>(
      *StoredConfig(Definition(), checkpoint).value());
}

TEST(ImportTest, LightningSettingsBecomeTheConfig) {
  const Checkpoint checkpoint =
      ReadCheckpoint(Definition(),
                     "experiments/tandem/testdata/lightning_settings.ckpt",
                     Purpose::kUse)
          .value();
  EXPECT_EQ(checkpoint.weights[0].first, "feature_net.conv0.0.conv.weight");
  const TandemConfig config = ConfigOf(checkpoint);
  EXPECT_THAT(config.model().depth_num(), ElementsAre(16, 4, 4));
  EXPECT_EQ(config.model().conv2d_normalization(), ModelConfig::DOMAIN_NORM);
  EXPECT_EQ(config.model().feature_net_base_channels(), 2);
  EXPECT_TRUE(config.model().view_aggregation() &&
              !config.data().ignore_pose_scale() &&
              config.data().path().empty());
  EXPECT_THAT((std::array{config.loss().l1_depth(), config.loss().berhu_depth(),
                          config.loss().grad()}),
              ElementsAre(0, 0.5, 2));
  EXPECT_EQ(config.trainer().batch_size(), 8);
}

TEST(ImportTest, CasMvsNetNames) {
  Checkpoint checkpoint;
  for (const char* name :
       {"module.feature.conv1.0.bn.bias", "feature.inner1.bias",
        "feature.out3.weight", "cost_regularization.0.prob.weight"})
    checkpoint.weights.emplace_back(name, at::zeros({1}));
  ASSERT_OK(Definition().import_original(checkpoint));
  EXPECT_THAT(
      checkpoint.weights,
      ElementsAre(testing::Key("feature_net.conv1.0.bn.bias"),
                  testing::Key("feature_net.skip.stage2.bias"),
                  testing::Key("feature_net.out.stage3.weight"),
                  testing::Key("cost_regularization_net.stage1.prob.weight")));
  EXPECT_FALSE(ConfigOf(checkpoint).model().view_aggregation());
}

}  // namespace
}  // namespace quintet::tandem
