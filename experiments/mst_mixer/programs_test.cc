// train, eval and predict, as a user runs them.

#include <torch/torch.h>

#include "absl/strings/str_replace.h"
#include "data/formats/safetensors.h"
#include "experiments/mst_mixer/data/demo.h"
#include "lib/testing/runs.h"

namespace quintet::mst_mixer {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Finished Start(const std::string& program, const Path& out,
               const Command& arguments,
               const std::vector<std::string>& variables = {}) {
  return Execute(Command{"experiments/mst_mixer/" + program,
                         "--out=" + out.string(), "trainer.threads=1"} +
                     arguments,
                 variables);
}

// Returns its --out.
Path RunTo(const std::string& program, const Command& arguments) {
  const Path out = NewFolder();
  EXPECT_THAT(Start(program, out, arguments), Succeeds());
  return out;
}

json JsonIn(const Path& file) { return json::parse(Bytes(file)); }

Command ShortDemo() {
  return {"trainer.steps=500",          "data.vis_feat_length=4",
          "data.n_history=0",           "model.decoder_layers=1",
          "trainer.optimizer.lr=0.003", "trainer.validation.every_epochs=0"};
}

const Path& Trained() {
  static const auto* const kRun = new Path(RunTo("train", ShortDemo()));
  return *kRun;
}

Command FromRun(const Command& more) {
  return Command{"--checkpoint=" + Trained().string()} + more;
}

TEST(ProgramsTest, ItLearnsFromTheFeatures) {
  const LogRow real = LogRows(Trained(), "val").back();
  const LogRow control =
      LogRows(
          RunTo("train", ShortDemo() + Command{"data.shuffle_features=true"}),
          "val")
          .back();
  EXPECT_LT(Metric(real, "gen_loss"), 0.7 * Metric(control, "gen_loss"));
  EXPECT_GT(Metric(real, "bleu_4"), Metric(control, "bleu_4") + 0.1);
  EXPECT_THAT(Bytes(Trained() / "report.html"), HasSubstr("posterior"));
}

TEST(ProgramsTest, AnswersDependOnNeitherBatchesNorRanks) {
  const Command settings = FromRun({"data.vis_feat_length=12"});
  const std::string alone =
      Bytes(RunTo("predict", settings + Command{"generate.batch_size=1"}) /
            "results.json");
  EXPECT_EQ(
      Bytes(RunTo("predict",
                  settings + Command{"--nproc=2", "generate.batch_size=7"}) /
            "results.json"),
      alone);
}

TEST(ProgramsTest, AResultFileScoresAsItsModelDoes) {
  const json scores =
      JsonIn(RunTo("eval", FromRun({"data.split=test"})) / "metrics.json");
  const Path file =
      RunTo("predict",
            FromRun({"--input=" + (*DemoFolder() / "test.json").string()})) /
      "results.json";
  const Command scoring = {"--input=" + file.string(),
                           "data.path=" + DemoFolder()->string()};
  const json again = JsonIn(RunTo("eval", scoring) / "metrics.json");
  for (const char* name : {"bleu_4", "meteor_approximate", "rouge_l", "cider"})
    EXPECT_EQ(again.at(name), scores.at(name)) << name;
  EXPECT_EQ(again.at("missing"), 0);

  json results = JsonIn(file);
  results["dialogs"].erase(3);
  ASSERT_OK(WriteFile(file, results.dump()));
  EXPECT_THAT(Start("eval", NewFolder(), scoring),
              Exits(0, "missing: generated-test-003_4"));
  EXPECT_THAT(Start("eval", NewFolder(),
                    scoring + Command{"eval.references=" +
                                      (*DemoFolder() / "val.json").string()}),
              Exits(2, "answers none"));
  EXPECT_THAT(Start("predict", file.parent_path(),
                    FromRun({"--input=" + file.string()})),
              Exits(2, "is the input"));
}

TEST(ProgramsTest, AnswersOneQuestion) {
  const Path video = NewFolder();
  for (const std::string stream : {"i3d_rgb", "i3d_flow", "sam", "vggish"}) {
    std::filesystem::copy(
        *DemoFolder() / "features" / stream / "generated-val-000.npy",
        video / (stream + ".npy"));
  }
  const Command question =
      FromRun({"predict.question=where is the person ?",
               "predict.caption=a person is in the attic ."});
  for (const std::string& source : Command{"--input=" + video.string(),
                                           "predict.video=generated-val-000"}) {
    EXPECT_THAT(Start("predict", NewFolder(), question + Command{source}),
                Exits(0, "it looks like the "));
  }
  EXPECT_THAT(Start("predict", NewFolder(), question),
              Exits(2, "predict.video"));
  EXPECT_THAT(
      Start("predict", NewFolder(),
            question + Command{"--input=" + video.string(),
                               "predict.caption=" + std::string(500, 'z')}),
      Exits(0, "tokens are dropped"));
}

TEST(ProgramsTest, StartsFromABartThatItDownloadsOnce) {
  // A bare BartModel, with one row too few, as bart-large-cnn has.
  const Checkpoint source = Latest(Trained());
  Safetensors bart;
  for (const auto& [name, tensor] : source.weights) {
    if (!name.starts_with("model.") || name.ends_with("embed_tokens.weight"))
      continue;
    bart.tensors.emplace_back(name.substr(6), tensor.slice(0, 0, 760));
  }
  const Path hub = NewFolder(), folder = hub / "some/bart/resolve/main";
  ASSERT_OK(MakeFolders(folder));
  ASSERT_OK(WriteSafetensors(folder / "pytorch_model.bin", bart));
  ASSERT_OK(WriteFile(folder / "config.json",
                      R"({"d_model": 64, "decoder_layers": 1})"));
  for (const char* name : {"vocab.json", "merges.txt"})
    ASSERT_OK(WriteFile(folder / name, source.assets.at(name)));
  const std::vector<std::string> variables = {
      "HF_ENDPOINT=file://" +
      absl::StrReplaceAll(hub.string(), {{" ", "%20"}})};

  const Command fresh = {"model.bart=some/bart", "trainer.max_steps=1",
                         "trainer.optimizer.lr=0",
                         "trainer.validation.enabled=false"};
  EXPECT_THAT(Start("train", NewFolder(), fresh + Command{"model.d_model=32"},
                    variables),
              Exits(2, "add model.d_model=64 model.decoder_layers=1"));
  EXPECT_THAT(Start("train", NewFolder(), ShortDemo() + fresh, variables),
              Exits(0, "Downloading"));
  std::filesystem::remove_all(hub);
  const Path run = NewFolder();
  ASSERT_THAT(Start("train", run, ShortDemo() + fresh, variables), Succeeds());
  for (const auto& [name, tensor] : bart.tensors)
    EXPECT_TRUE(at::equal(Weight(Latest(run), "model." + name).slice(0, 0, 760),
                          tensor))
        << name;
}

TEST(ProgramsTest, EveryAblationTrains) {
  for (const Command& ablation : std::vector<Command>{
           {"model.gnn_type=GAT", "model.global_gnn_concat=false"},
           {"model.gnn_type=GCN", "model.use_elbo_global=false"},
           {"model.gnn_type=SAGE", "model.use_elbo_local=false"},
           {"model.use_random_graphs=true",
            "model.integrate_all_gnn_features=false"},
           {"model.use_elbo_local=false", "model.use_elbo_global=false"}}) {
    SCOPED_TRACE(ablation[0]);
    const std::vector<LogRow> rows =
        LogRows(RunTo("train", ShortDemo() + ablation +
                                   Command{"trainer.steps=20",
                                           "trainer.overfit_samples=8",
                                           "trainer.validation.first=true"}),
                "val");
    ASSERT_EQ(rows.size(), 2);
    EXPECT_LT(Metric(rows[1], "gen_loss"), Metric(rows[0], "gen_loss"));
  }
}

}  // namespace
}  // namespace quintet::mst_mixer
