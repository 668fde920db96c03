// train, eval and predict, as a user runs them.

#include "data/formats/json.h"
#include "data/formats/tensor_bytes.h"
#include "lib/testing/runs.h"

namespace quintet::mime {
namespace {

constexpr const char* kExample = "experiments/mime/examples/bedroom.json";

Command Program(const std::string& name, const Path& out) {
  return {"experiments/mime/" + name, "--out=" + out.string(),
          "trainer.threads=1"};
}

// Returns its --out.
Path RunTo(const std::string& program, const Command& arguments) {
  const Path out = NewFolder();
  EXPECT_THAT(Execute(Program(program, out) + arguments), Succeeds());
  return out;
}

Json JsonAt(const Path& path) { return Json::parse(Bytes(path)); }

Command SmallModel() {
  return {"data.generated_rooms=100",
          "model.room_layout_size=16",
          "model.feature_extractor.width=4",
          "model.n_layers=1",
          "model.n_heads=2",
          "model.n_mixtures=2",
          "trainer.batch_size=16"};
}

const Path& Trained() {
  static const auto* const kRun = new Path(RunTo(
      "train",
      SmallModel() + Command{"trainer.steps=1400", "trainer.schedule.warmup=30",
                             "trainer.validation.every_steps=1400"}));
  return *kRun;
}

Command FromRun(const Command& more) {
  return Command{"--checkpoint=" + Trained().string()} + more;
}

TEST(Programs, TrainingBeatsTheUntrainedModelAndRandomPlacement) {
  const std::vector<LogRow> rows = LogRows(Trained(), "val");
  EXPECT_LT(Metric(rows.back(), "loss"), Metric(rows[0], "loss") * 0.7);
  EXPECT_GT(Metric(rows.back(), "contact_iou_3d"),
            Metric(rows[0], "contact_iou_3d") + 0.3);
  EXPECT_TRUE(Exists(Trained() / "pictures/step-001400/layouts.png"));

  const Json model = JsonAt(RunTo("eval", FromRun({})) / "metrics.json");
  for (const char* name : {"loss", "layout_error"})
    EXPECT_NEAR(model[name], Metric(rows.back(), name), 1e-6) << name;
  const Json random =
      JsonAt(RunTo("eval", FromRun({"eval.source=RANDOM", "eval.layouts=5"})) /
             "metrics.json");
  EXPECT_GT(model["contact_iou_3d"],
            2 * random["contact_iou_3d"].get<double>());
}

TEST(Programs, TheDataItselfScoresWellAndHasTopViews) {
  const Path out = RunTo(
      "eval",
      FromRun({"eval.source=DATA", "eval.top_views=true", "eval.layouts=2"}));
  const Json metrics = JsonAt(out / "metrics.json");
  EXPECT_NEAR(metrics["contact_iou_2d"], 1, 1e-4);
  EXPECT_LT(metrics["interpenetration"], 0.05);
  EXPECT_EQ(metrics["outside_floor"], 0);
  EXPECT_NEAR(metrics["category_kl"], 0, 1e-9);
  const std::vector<Path> real = ListFolder(out / "real").value();
  EXPECT_EQ(ListFolder(out / "generated")->size(), 2 * real.size());
  EXPECT_EQ(Bytes(real[0]).substr(16, 8), std::string("\0\0\1\0\0\0\1\0", 8));
  // The released mean also counts a placeholder for each piece with no human.
  EXPECT_LT(JsonAt(RunTo("eval", FromRun({"eval.source=DATA",
                                          "sampling.protocol=RELEASED"})) /
                   "metrics.json")["contact_iou_2d"],
            0.9);
}

TEST(Programs, PredictFurnishesTheExampleAndReadsItsOwnResult) {
  const Command command =
      FromRun({absl::StrCat("--input=", kExample), "predict.layouts=3",
               "predict.classes=[desk]",
               "predict.catalogue=experiments/mime/examples/catalogue.json"});
  const Path out = RunTo("predict", command);
  EXPECT_EQ(ListFolder(out)->size(), 9);
  const Json layout = JsonAt(out / "bedroom_000.json");
  const Json& furniture = layout["furniture"];
  EXPECT_EQ(furniture[0]["center"], JsonAt(kExample)["furniture"][0]["center"]);
  EXPECT_EQ(furniture[0]["model"], "wardrobe-three-door");
  EXPECT_EQ(furniture[1]["class"], "desk");
  EXPECT_NE(layout, JsonAt(out / "bedroom_001.json"));
  EXPECT_EQ(layout, JsonAt(RunTo("predict", command) / "bedroom_000.json"));

  const std::string scene = Bytes(out / "bedroom_000.glb");
  EXPECT_EQ(ReadNumber<uint32_t>(scene.substr(8)), scene.size());
  const Json nodes = Json::parse(
      scene.substr(20, ReadNumber<uint32_t>(scene.substr(12))))["nodes"];
  EXPECT_EQ(nodes.size(), furniture.size() + 3);  // A human, and two slabs.
  EXPECT_EQ(nodes[0]["name"], "wardrobe");
  EXPECT_NEAR(nodes[0]["translation"][2], 1.6, 1e-5);

  const Path again = RunTo(
      "predict", FromRun({"--input=" + (out / "bedroom_000.json").string()}));
  EXPECT_EQ(JsonAt(again / "bedroom_000_000.json")["furniture"][1]["center"],
            furniture[1]["center"]);
  EXPECT_EQ(ListFolder(RunTo("predict", FromRun({"predict.layouts=1",
                                                 "predict.scenes=false"})))
                ->size(),
            8);
}

TEST(Programs, AtissAndFineTuningRun) {
  const Path atiss = RunTo(
      "train", SmallModel() + Command{"--config=atiss", "model.n_classes=8",
                                      "trainer.steps=2"});
  EXPECT_THAT(Execute(Program("predict", NewFolder()) +
                      Command{"--checkpoint=" + atiss.string(),
                              absl::StrCat("--input=", kExample)}),
              Exits(0, "does not see humans"));
  const Path tuned = RunTo(
      "train", {"--config=finetune", "trainer.init_from=" + Trained().string(),
                "data.generated_rooms=100", "data.rotations=false",
                "trainer.max_steps=1"});
  EXPECT_NEAR(Metric(LogRows(tuned, "val")[0], "loss"),
              Metric(LogRows(Trained(), "val").back(), "loss"), 1e-4);
}

TEST(Programs, MistakesAreRefusedWithTheirCause) {
  for (const auto& [arguments, cause] :
       std::vector<std::pair<Command, std::string>>{
           {{"--config=compact"}, "data.path is missing"},
           {{"data.path=" + NewFolder().string()}, "boxes.npz"},
           {{"data.generated_rooms=3", "model.n_classes=9"},
            "model.n_classes=8"},
           {{"model.n_mixtures=[1,2]"}, "one number or seven"}}) {
    EXPECT_THAT(Execute(Program("train", NewFolder()) + arguments),
                Exits(2, cause));
  }
  EXPECT_THAT(Execute(Program("predict", NewFolder()) +
                      FromRun({"predict.classes=[piano]"})),
              Exits(2, "found piano"));
}

}  // namespace
}  // namespace quintet::mime
