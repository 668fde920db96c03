// The trainer's settings and the tools, through real programs.

#include "lib/checkpoint/store.h"
#include "lib/testing/runs.h"

namespace quintet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Command Train(const Path& out, const Command& more = {}) {
  return Command{"lib/testing/toy/train", "--out=" + out.string()} + more;
}

Path Trained(const Command& more = {}) {
  const Path run = NewFolder();
  EXPECT_THAT(Execute(Train(run, more)), Succeeds());
  return run;
}

std::vector<int64_t> Steps(const std::vector<LogRow>& rows) {
  std::vector<int64_t> steps;
  for (const LogRow& row : rows) steps.push_back(row.step);
  return steps;
}

TEST(CommandLine, HelpAndPrintConfig) {
  EXPECT_THAT(Execute({"lib/testing/toy/train", "--help"}),
              Exits(0, "  trainer.optimizer.groups[0].lr="));
  const Finished printed =
      Execute({"lib/testing/toy/train", "--print_config", "trainer.seed=7"});
  EXPECT_THAT(printed, Exits(0, "seed: 7"));
  const Path file = NewFolder() / "my.textproto";
  ASSERT_OK(WriteFile(file, "\xEF\xBB\xBF" + printed.output));
  EXPECT_EQ(
      Execute({"lib/testing/toy/train", "--print_config", "--config", file})
          .output,
      printed.output);
}

TEST(CommandLine, BadInputExitsWithTwoAndWritesNothing) {
  const Path run = NewFolder() / "run";
  for (const auto& [word, message] : std::map<std::string, std::string>{
           {"--confg=demo", "nearest is --config"},
           {"--config=nope", "recipes demo"},
           {"--nproc=x", "--nproc"},
           {"--trainer.seed=1", "write trainer.seed=1"},
           {"max_steps=1", "nearest is trainer.max_steps"},
           {"trainer.device=tpu", "trainer.device"},
           {"trainer.init_from=/nowhere", "/nowhere"},
           {"trainer.reset_step=true", "need trainer.resume_from"}}) {
    EXPECT_THAT(Execute(Train(run, {word})), Exits(2, message));
    EXPECT_FALSE(Exists(run)) << word;
  }
}

TEST(CommandLine, RelativePathsMeanTheUsersFolder) {
  const Path home = NewFolder();
  ASSERT_OK(WriteFile(home / "words", "a"));
  ASSERT_THAT(Execute({"lib/testing/toy/train", "data.path=words"},
                      {"BUILD_WORKING_DIRECTORY=" + home.string()}),
              Exits(0, "report.html"));
  const std::vector<Path> runs = ListFolder(home / "runs").value();
  ASSERT_EQ(runs.size(), 1);
  EXPECT_THAT(Bytes(runs[0] / "config.textproto"),
              HasSubstr((home / "words").string()));
}

TEST(Training, LearnsAndLogsWhatItDid) {
  const Path run = Trained({"trainer.epochs=40", "trainer.log_every_steps=60",
                            "trainer.validation.every_epochs=15",
                            "trainer.validation.first=true"});
  EXPECT_THAT(Steps(LogRows(run, "train")), ElementsAre(60, 120, 180, 200));
  const std::vector<LogRow> validations = LogRows(run, "val");
  EXPECT_THAT(Steps(validations), ElementsAre(0, 75, 150, 200));
  EXPECT_LT(Metric(validations.back(), "loss"),
            Metric(validations[0], "loss") / 10);
  EXPECT_EQ(Metric(validations[0], "index"),
            3);  // Each of the samples 0 to 6, once.
  for (const char* name : {"epoch", "grad_norm", "lr", "step_ms",
                           "samples_per_second", "peak_rss_mb"})
    EXPECT_GT(Metric(LogRows(run, "train")[0], name), 0) << name;
  const Json info = Json::parse(Bytes(run / "run.json"));
  EXPECT_EQ(info["status"], "finished");
  EXPECT_EQ(info["hardware"]["threads"], 1);
}

TEST(Training, TiedUnusedAndLateParameters) {
  const Checkpoint end = Latest(Trained({"--nproc=2"}));
  EXPECT_TRUE(
      Weight(end, "head.weight").equal(Weight(end, "embedding.weight")));
  EXPECT_TRUE(
      Weight(end, "unused").eq(1).all().item<bool>());  // Not even decayed.
  EXPECT_EQ(Weight(end, "step/unused").item<int>(), 0);
  EXPECT_EQ(Weight(end, "step/late").item<int>(), 16);
  EXPECT_EQ(Weight(end, "step/embedding.weight").item<int>(), 20);
}

TEST(Training, GroupsScalingAndFreezing) {
  const Path run =
      Trained({"trainer.optimizer.groups=[{name: 'still' match: 'late' lr: 0}, "
               "{match: '*.bias' lr: 0.5}]",
               "trainer.optimizer.reference_batch_size=10",
               "trainer.schedule={}", "trainer.freeze=norm"});
  const LogRow row = LogRows(run, "train")[0];
  EXPECT_EQ(Metric(row, "lr"), 0.01);
  EXPECT_EQ(Metric(row, "lr/1"), 0.25);
  EXPECT_EQ(Metric(row, "lr/still"), 0);
  for (const char* name : {"late", "norm.weight", "norm.running_var"})
    EXPECT_TRUE(Weight(Latest(run), name).eq(1).all().item<bool>()) << name;
  EXPECT_THAT(Execute(Train(NewFolder(), {"trainer.freeze=nrom"})),
              Exits(2, "\"nrom\" matches nothing"));
}

TEST(Training, SkipsLargeStepsAndOverfits) {
  const Path skipping = Trained({"trainer.optimizer.skip_norm=1e-6"});
  EXPECT_EQ(Metric(LogRows(skipping, "train").back(), "skipped_steps"), 20);
  EXPECT_EQ(Weight(Latest(skipping), "step/hidden.bias").item<int>(), 0);
  const Path overfit =
      Trained({"trainer.overfit_samples=2", "trainer.steps_per_epoch=3"});
  EXPECT_THAT(Steps(LogRows(overfit, "val")), ElementsAre(3, 6, 9, 12));
  for (const LogRow& row : LogRows(overfit, ""))
    EXPECT_EQ(Metric(row, "index"), 0.5);
}

TEST(Training, ProfilesByPhaseAndOp) {
  const Path run = NewFolder();
  const Finished finished = Execute(Train(run, {"trainer.profile_steps=2"}));
  EXPECT_THAT(finished, Exits(0, "\nbackward "));
  EXPECT_THAT(finished.output, HasSubstr("aten::"));
  EXPECT_FALSE(
      nlohmann::json::parse(Bytes(run / "trace.json"))["traceEvents"].empty());
}

TEST(Checkpoints, BestSurvivesResumeAndPruning) {
  // The loss falls, so its maximum is at the first validation.
  const Command settings = {"trainer.validation.maximize=true",
                            "trainer.checkpoint.every_steps=1"};
  const Path first = Trained(settings + Command{"trainer.max_steps=12"});
  const Path moved = NewFolder() / "moved";
  std::filesystem::rename(first, moved);
  ASSERT_THAT(Execute(Train(moved, settings)), Succeeds());
  EXPECT_THAT(SavedSteps(moved), ElementsAre(5, 19, 20));
  EXPECT_EQ(ReadCheckpoint(moved, Purpose::kUse)->step, 5);
  EXPECT_EQ(SavedSteps(Trained({"trainer.checkpoint.every_steps=1",
                                "trainer.checkpoint.keep=0"}))
                .size(),
            20);
  EXPECT_THAT(Execute(Train(NewFolder(),
                            {"--check", "trainer.validation.best_metric=los"})),
              Exits(2, "expected one of loss, entropy"));
}

TEST(Checkpoints, OtherSettingsAreShownAndRefused) {
  const Path run = Trained({"trainer.max_steps=3"});
  const Finished finished = Execute(Train(run, {"trainer.optimizer.lr=0.5"}));
  EXPECT_THAT(finished, Exits(2, "trainer.optimizer.lr: 0.02 -> 0.5"));
  EXPECT_THAT(finished.output, HasSubstr("trainer.resume_from"));
}

TEST(Checkpoints, LogsOutliveDeletedCheckpoints) {
  const Path run = Trained();
  std::filesystem::remove_all(run / "checkpoints");
  EXPECT_THAT(Execute(Train(run)), Exits(2, "checkpoints are gone"));
  EXPECT_EQ(LogRows(run, "train").size(), 20);
}

TEST(Checkpoints, ResumeFromExtendsAFinishedRun) {
  const Command constant = {"trainer.schedule={}", "model.width=4"};
  const std::string source =
      "trainer.resume_from=" + Trained(constant).string();
  EXPECT_THAT(Execute(Train(NewFolder(), {source})),
              Exits(2, "raise trainer.epochs"));
  const Path extended = Trained({source, "trainer.epochs=6"});
  EXPECT_TRUE(
      SameTensors(Latest(extended),
                  Latest(Trained(constant + Command{"trainer.epochs=6"}))));
  EXPECT_EQ(LogRows(extended, "train")[0].step, 21);
  const Path again =
      Trained({source, "trainer.reset_step=true", "trainer.reset_best=true",
               "trainer.max_steps=1"});
  EXPECT_EQ(Weight(Latest(again), "step/hidden.bias").item<int>(), 21);
  EXPECT_EQ(ReadCheckpoint(again / "checkpoints/best", Purpose::kUse)->step, 1);
}

TEST(Checkpoints, InitFromKeepsTheModelAndItsAssets) {
  const Path source = Trained({"model.width=4", "data.samples=9"});
  const Command init = {"trainer.init_from=" + source.string(),
                        "trainer.max_steps=1", "trainer.optimizer.lr=0"};
  const Path run = Trained(init);
  EXPECT_TRUE(Weight(Latest(run), "late")
                  .equal(Weight(ReadCheckpoint(source, Purpose::kUse).value(),
                                "late")));
  EXPECT_EQ(Latest(run).assets["samples"], "9");
  EXPECT_EQ(Latest(Trained(init + Command{"trainer.init_statistics=false"}))
                .assets["samples"],
            "23");
  EXPECT_THAT(Execute(Train(NewFolder(), init + Command{"model.unused=5"})),
              Exits(2, "unused ([3] there, [5] here)"));
  EXPECT_THAT(
      Execute(Train(NewFolder(), init + Command{"model.unused=5",
                                                "trainer.init_strict=false"})),
      Exits(0, "1 of another shape"));
  const Path changed = Trained(init + Command{"model.late_step=0"});
  EXPECT_TRUE(SameTensors(
      Latest(Trained({"--config=" + (changed / "config.textproto").string()})),
      Latest(changed)));
  std::filesystem::remove_all(source);
  EXPECT_THAT(Execute(Train(run, init + Command{"trainer.max_steps=2"})),
              Exits(0, "Resuming from step 1"));
}

TEST(Tools, EvalRepeatsValidation) {
  const Path run = Trained();
  const Path out = NewFolder();
  ASSERT_THAT(Execute({"lib/testing/toy/eval",
                       "--checkpoint=" + (run / "checkpoints/latest").string(),
                       "--out=" + out.string()}),
              Succeeds());
  EXPECT_EQ(Json::parse(Bytes(out / "metrics.json"))["loss"],
            Metric(LogRows(run, "val").back(), "loss"));
  EXPECT_THAT(Bytes(out / "samples.csv"),
              testing::StartsWith("id,entropy,size,index\n'=sentence 0,"));
  EXPECT_EQ(Json::parse(Bytes(out / "protocol.json"))["step"], "20");
}

TEST(Tools, CheckpointShowsAndCompares) {
  const Path run = Trained();
  EXPECT_THAT(Execute({"tools/checkpoint/checkpoint", "show", run}),
              Exits(0, "toy at step 20"));
  EXPECT_THAT(
      Execute({"tools/checkpoint/checkpoint", "compare", run, Trained()}),
      Exits(0, "identical (weights and optimizer)"));
  EXPECT_THAT(Execute({"tools/checkpoint/checkpoint", "compare", run,
                       Trained({"trainer.seed=1"})}),
              Exits(1, "late: differs by up to"));
  EXPECT_THAT(
      Execute({"tools/checkpoint/checkpoint", "show", run / "run.json"}),
      Exits(2, "expected a safetensors file"));
}

TEST(Tools, RunsTabulatesASweep) {
  const Path sweep = NewFolder();
  ASSERT_THAT(Execute(Train(sweep / "a", {"trainer.log.wandb_name==1+1"})),
              Succeeds());
  {
    const Subprocess killed(Train(sweep / "b", {"trainer.epochs=100000"}));
    ASSERT_TRUE(ReachesStep(sweep / "b", 6));
  }
  const Finished table = Execute({"tools/runs/runs", "--csv", sweep});
  EXPECT_THAT(table, Exits(0,
                           "run,status,step,trainer.epochs,trainer.log.wandb_"
                           "name,best_step,loss,"));
  EXPECT_THAT(table.output,
              testing::AllOf(HasSubstr("a,finished,20,4,'=1+1,20,"),
                             HasSubstr("b,killed,")));
  EXPECT_THAT(Execute({"tools/runs/runs", sweep / "a"}).output,
              Not(HasSubstr("trainer.")));
}

}  // namespace
}  // namespace quintet
