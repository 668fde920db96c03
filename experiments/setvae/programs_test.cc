// train, eval and predict, as a user runs them.

#include <torch/torch.h>

#include "data/formats/npy.h"
#include "lib/testing/runs.h"

namespace quintet::setvae {
namespace {

using testing::HasSubstr;

// Returns its --out.
Path RunTo(const std::string& program, const Command& arguments) {
  const Path out = NewFolder();
  EXPECT_THAT(Execute(Command{"experiments/setvae/" + program,
                              "--out=" + out.string()} +
                      arguments),
              Succeeds());
  return out;
}

at::Tensor Array(const Path& path) { return ParseFile(path, ParseNpy).value(); }

// Rings of many radii around (100, 100, 100), flat or upright.
Path Rings(int count) {
  at::manual_seed(0);
  const Path folder = NewFolder();
  for (int index = 0; index < count; ++index) {
    const at::Tensor angle = at::rand({30 + index}) * 6.283;
    const at::Tensor ring =
        at::stack({angle.cos(), angle.sin(), angle * 0}, 1).roll(index % 2, 1) *
            (1 + index % 5) +
        100;
    const Path path = folder / (index % 2 == 0 ? "flat" : "=upright") /
                      absl::StrCat("ring ", index, ".npy");
    EXPECT_EQ(MakeFolders(path.parent_path()), absl::OkStatus());
    EXPECT_EQ(WriteFile(path, EncodeNpy(ring)), absl::OkStatus());
  }
  return folder;
}

class ProgramsTest : public testing::Test {
 protected:
  static const Path& Data() {
    static const auto* const kData = new Path(Rings(40));
    return *kData;
  }
  static const Path& Trained() {
    static const auto* const kRun = new Path(
        RunTo("train",
              {"--config=shapes", "data.path=" + Data().string(),
               "data.fit_each_set=false", "model.z_scales=[1,2]",
               "model.max_inputs=0", "model.max_outputs=80", "loss.beta=0.05",
               "loss.kl_warmup_epochs=2", "trainer.epochs=6",
               "trainer.threads=1", "trainer.validation.first=true",
               "trainer.validation.every_epochs=2"}));
    return *kRun;
  }
  static Command FromRun(const Command& more) {
    return Command{"--checkpoint=" + Trained().string()} + more;
  }
};

TEST_F(ProgramsTest, TrainingLearnsUnderAFixedObjectiveAndDraws) {
  const std::vector<LogRow> rows = LogRows(Trained(), "val");
  EXPECT_LT(Metric(rows.back(), "recon"), Metric(rows[0], "recon") / 10);
  EXPECT_NEAR(Metric(rows[0], "loss"),
              Metric(rows[0], "recon") + 0.05 * Metric(rows[0], "kl"), 1e-9);
  EXPECT_EQ(Metric(LogRows(Trained(), "train")[0], "kl_weight"), 0);
  EXPECT_EQ(ListFolder(Trained() / "pictures/step-000600")->size(), 6);
}

TEST_F(ProgramsTest, PredictsInTheDatasUnits) {
  const Path out = RunTo(
      "predict",
      FromRun({"predict.count=3", "predict.points=500", "predict.steps=4"}));
  const at::Tensor sample = Array(out / "samples/00002.npy");
  EXPECT_EQ(sample.sizes(), at::IntArrayRef({500, 3}));  // Above max_outputs.
  EXPECT_NEAR(sample.mean().item<float>(), 100, 2);
  for (const auto& [folder, files] : {std::pair("samples", 6),
                                      {"reconstructions", 6},
                                      {"interpolation", 8}}) {
    EXPECT_EQ(ListFolder(out / folder)->size(), files);
    EXPECT_TRUE(Exists(out / absl::StrCat(folder, ".png")));
  }
  EXPECT_THAT(
      Execute(Command{"experiments/setvae/predict", "--out=" + out.string()} +
              FromRun({})),
      Exits(2, "samples already exists"));
}

TEST_F(ProgramsTest, AnEmbeddingDoesNotDependOnTheOtherSets) {
  const auto embeddings = [](const Path& input) {
    return Bytes(RunTo("predict",
                       FromRun({"--input=" + input.string(),
                                "predict.tasks=EMBED", "data.max_points=31"})) /
                 "embeddings.csv");
  };
  const std::string few = embeddings(Rings(4));
  const std::string all = embeddings(Data());
  EXPECT_THAT(few, HasSubstr("\n'=upright/ring 3,'=upright,"));
  for (const std::string_view line :
       absl::StrSplit(few, '\n', absl::SkipEmpty()))
    EXPECT_THAT(all, HasSubstr(std::string(line)));
}

TEST_F(ProgramsTest, EvalNamesEachVariantAndScoresPlainFiles) {
  const Path out =
      RunTo("eval",
            FromRun({"eval.emd=BOTH", "data.split=all", "data.max_points=30"}));
  const Json metrics = Json::parse(Bytes(out / "metrics.json"));
  for (const char* name :
       {"recon_cd", "recon_emd_approx", "recon_emd_exact", "mmd_cd",
        "cov_emd_approx", "1nna_emd_exact", "silhouette_level0"}) {
    EXPECT_GT(metrics.at(name).get<double>(), 0) << name;
  }
  EXPECT_EQ(std::ranges::count(Bytes(out / "samples.csv"), '\n'), 41);
  const Path again =
      RunTo("eval", {"eval.samples=" + (out / "generated.npy").string(),
                     "eval.references=" + (out / "references.npy").string()});
  const Json scored = Json::parse(Bytes(again / "metrics.json"));
  EXPECT_EQ(scored.size(), 12);  // The rings lie off the JSD's grid.
  for (const auto& [name, value] : scored.items())
    EXPECT_EQ(value, metrics.at(name)) << name;
}

TEST_F(ProgramsTest, NewFilesMoveNoTrainingSetIntoValidation) {
  const auto validated = [](const Path& data) {
    const std::string csv = Bytes(
        RunTo("predict",
              FromRun({"predict.tasks=EMBED", "data.path=" + data.string()})) /
        "embeddings.csv");
    std::set<std::string> ids;
    for (const std::string_view line :
         absl::StrSplit(csv, '\n', absl::SkipEmpty()))
      ids.emplace(line.substr(0, line.find(',')));
    return ids;
  };
  const std::set<std::string> before = validated(Data());
  const std::set<std::string> after = validated(Rings(50));
  EXPECT_THAT(after, testing::IsSupersetOf(before));
  EXPECT_EQ(after.size(), before.size() + 2);
  for (const std::string& id : after) {
    if (!before.contains(id)) {
      EXPECT_THAT(id, testing::ContainsRegex("ring 4[0-9]"));
    }
  }
}

TEST(Recipes, EachTrainsAFewSteps) {
  const Command brief = {"trainer.max_steps=2", "trainer.batch_size=2",
                         "trainer.overfit_samples=3"};
  const std::string rings = "data.path=" + Rings(5).string();
  const Path shapes = RunTo(
      "train", brief + Command{"--config=shapenet", "data.kind=FOLDER", rings});
  for (const Command& recipe : std::vector<Command>{
           {},
           {"--config=mnist", "data.path=data/samples/mnist"},
           {"--config=multimnist", "data.sample_digits=true",
            "data.images_per_pair=1", "loss.matcher=ALL"},
           {"--config=finetune", rings, "trainer.init_from=" + shapes.string(),
            "eval.during_training=true"},
           {"--config=rnaseq", "data.path=data/formats/testdata/v06.h5ad",
            "model.input_dim=5"}}) {
    EXPECT_EQ(Latest(RunTo("train", brief + recipe)).step, 2);
  }
  EXPECT_THAT(Execute({"experiments/setvae/train", "--check",
                       "data.kind=FOLDER", rings, "model.input_dim=3"}),
              Exits(2, "model.squash"));
  EXPECT_THAT(Execute({"experiments/setvae/train", "--check",
                       "--config=finetune", rings}),
              Exits(2, "trainer.init_from"));
  EXPECT_THAT(Execute({"experiments/setvae/train", "model.num_heads=5"}),
              Exits(2, "divisor of model.hidden_dim"));
}

}  // namespace
}  // namespace quintet::setvae
