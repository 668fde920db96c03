#include <torch/torch.h>

#include "data/formats/flow.h"
#include "data/formats/image.h"
#include "data/formats/json.h"
#include "data/formats/png.h"
#include "data/formats/safetensors.h"
#include "experiments/brightflow/data/layers.h"
#include "experiments/brightflow/model/losses.h"
#include "lib/checkpoint/weights.h"
#include "lib/testing/runs.h"

namespace quintet::brightflow {
namespace {

using testing::ElementsAre;

Command Train(const Path& out) {
  return {"experiments/brightflow/train",
          "--out=" + out.string(),
          "trainer.threads=1",
          "trainer.device=cpu",
          "data.generated_clips=48",
          "augment.crop_height=48",
          "augment.crop_width=48",
          "model.iterations=1",
          "trainer.log.pictures_every=0"};
}

// A briefly trained model, shared by the tests.
const Path& TrainedRun() {
  static const auto* const kRun = [] {
    const auto* run = new Path(NewFolder());
    EXPECT_THAT(Execute(Train(*run) +
                        Command{"trainer.steps=400", "model.corrector=NONE"}),
                Succeeds());
    return run;
  }();
  return *kRun;
}

Command Program(const std::string& name, const Path& out,
                const Path& checkpoint = TrainedRun()) {
  return {"experiments/brightflow/" + name,
          "--checkpoint=" + checkpoint.string(), "--out=" + out.string()};
}

// Five frames, as f8.png to f12.png.
Path WriteFrames(int height, int width) {
  const Path folder = NewFolder();
  int number = 8;
  for (const LayeredFrame& frame : RenderClip(5, 5, height, width))
    EXPECT_EQ(WriteFile(folder / absl::StrCat("f", number++, ".png"),
                        EncodePng(frame.image)),
              absl::OkStatus());
  return folder;
}

TEST(ProgramsTest, ItLearnsWithoutLabels) {
  const Path out = NewFolder();
  ASSERT_THAT(Execute(Program("eval", out)), Succeeds());
  const Json metrics = Json::parse(Bytes(out / "metrics.json"));
  EXPECT_LT(metrics.at("epe").get<double>(),
            0.8 * metrics.at("zero_flow_epe").get<double>());
  EXPECT_NEAR(metrics.at("pooled_epe").get<double>(),
              metrics.at("epe").get<double>(), 1e-4);
  EXPECT_EQ(metrics.at("iterations"), 1);
}

TEST(ProgramsTest, EveryStageRunsOnOwnFrames) {
  const Path run = NewFolder();
  ASSERT_THAT(
      Execute(Train(run) +
              Command{"data.path=" + WriteFrames(37, 50).string(),
                      "trainer.steps=4", "trainer.log_every_steps=1",
                      "loss.correction_start=1", "loss.corrected_photo_start=2",
                      "loss.selfsup_start=3", "loss.selfsup_full=3",
                      "loss.photo.l1_ssim=1", "loss.correction.l1_ssim=1",
                      "model.pad_mode=REFLECT",
                      "trainer.log.pictures_every=1"}),
      Succeeds());
  const std::vector<LogRow> rows = LogRows(run, "train");
  int first_row = 1;
  for (const char* term : {"correc", "corrections_used", "selfsup"}) {
    EXPECT_EQ(Metric(rows[first_row - 1], term), 0) << term;
    EXPECT_GT(Metric(rows[first_row++], term), 0) << term;
  }
  EXPECT_GT(Metric(LogRows(run, "val").back(), "photo"), 0);
}

TEST(ProgramsTest, ACollapsedMaskIsReported) {
  EXPECT_THAT(
      Execute(Train(NewFolder()) +
              Command{"trainer.steps=6", "trainer.log_every_steps=1",
                      "loss.occlusions=BROX", "trainer.optimizer.lr=1"}),
      Exits(0, "the mask has collapsed"));
}

TEST(ProgramsTest, PredictsFoldersAndPairsOfAnySize) {
  const Path frames = WriteFrames(33, 45), out = NewFolder(),
             other = NewFolder();
  ASSERT_THAT(
      Execute(Program("predict", out) + Command{"--input=" + frames.string()}),
      Exits(0, "4 pairs"));
  ASSERT_THAT(Execute(Program("predict", other) +
                      Command{"--input=" + (frames / "f9.png").string(),
                              "predict.second=" + (frames / "f10.png").string(),
                              "predict.format=KITTI_PNG"}),
              Succeeds());
  const at::Tensor flow = ParseFile(out / "flows/f9.flo", ParseFlow).value();
  EXPECT_THAT(flow.sizes(), ElementsAre(2, 33, 45));
  EXPECT_TRUE(
      ParseFile(other / "flows/f9.png", ParseFlow)->allclose(flow, 0, 0.01));
  for (const char* folder : {"pictures", "occlusions"})
    EXPECT_THAT(ParseFile(out / folder / "f11.png", ParseImage)->sizes(),
                ElementsAre(33, 45, 3));
  EXPECT_THAT(Execute(Program("predict", out) +
                      Command{"--input=" + (out / "pictures").string()}),
              Exits(2, "would replace the frames"));
}

TEST(ProgramsTest, UpstreamWeightsDescribeTheirModel) {
  const Path frames = WriteFrames(32, 32), folder = NewFolder();
  for (const ModelConfig::Kind kind : {ModelConfig::RAFT, ModelConfig::GMA}) {
    ModelConfig config;
    config.set_kind(kind);
    config.set_context_batch_norm(true);
    config.set_attention(ModelConfig::POSITION_AND_CONTENT);
    NamedTensors weights = StateDict(FlowNet(config));
    for (auto& [name, tensor] : weights) name.insert(0, "module.");
    ASSERT_OK(WriteSafetensors(folder / "upstream.safetensors", {weights},
                               Durability::kCached));
    EXPECT_THAT(
        Execute(Program("predict", folder, folder / "upstream.safetensors") +
                Command{"--input=" + frames.string(), "model.iterations=2"}),
        Exits(0, "4 pairs"));
  }
}

TEST(LossTest, TheCapTakesSelfSupervisionsGradient) {
  LossConfig config;
  config.set_selfsup_margin(1);
  for (const double cap : {0, 100}) {
    config.set_selfsup_cap(cap);
    const at::Tensor student =
        at::full({2, 1, 2, 8, 8}, 200.0).requires_grad_();
    const at::Tensor loss =
        SelfSupervision(config, student, at::zeros_like(student),
                        at::ones({2, 8, 8}))
            .mean();
    EXPECT_NEAR(loss.item<double>(), cap == 0 ? 400 : 100, 1e-3);
    EXPECT_EQ(torch::autograd::grad({loss}, {student})[0].any().item<bool>(),
              cap == 0);
  }
}

}  // namespace
}  // namespace quintet::brightflow
