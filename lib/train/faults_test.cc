// What goes wrong around a run: each must do no harm, or get a clear message.

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "absl/time/clock.h"
#include "lib/checkpoint/store.h"
#include "lib/testing/runs.h"

namespace quintet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FaultsTest : public testing::Test {
 protected:
  Command Train(const Command& more = {}) const {
    return Command{"lib/testing/toy/train", "--out=" + run_.string()} + more;
  }
  Command Endless(const Command& more = {}) const {
    return Train(
        Command{"trainer.epochs=1000000", "trainer.validation.every_epochs=0"} +
        more);
  }

  std::map<Path, std::string> Files() const {
    std::map<Path, std::string> files;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(run_)) {
      if (entry.is_regular_file()) files[entry.path()] = Bytes(entry.path());
    }
    return files;
  }

  const Path run_ = NewFolder();
};

TEST_F(FaultsTest, AFullDiskLosesNoCheckpoint) {
  const Command settings = {"model.unused=100000",
                            "trainer.checkpoint.every_steps=2",
                            "trainer.checkpoint.keep=1"};
  ASSERT_THAT(Execute(Train(settings + Command{"trainer.max_steps=4"})),
              Succeeds());
  const Checkpoint before = Latest(run_);
  // Room for the weights, but not for the optimizer.
  const Finished full =
      Execute(Command{"bash", "-c", R"(ulimit -f 600; exec "$@")", "bash"} +
              Train(settings));
  EXPECT_THAT(full, Exits(1, "could not save step 5"));
  EXPECT_THAT(full.output, HasSubstr("The newest checkpoint is of step 4."));
  EXPECT_TRUE(SameTensors(Latest(run_), before));
  EXPECT_THAT(Execute(Train(settings)), Exits(0, "Resuming from step 4"));
  EXPECT_EQ(LogRows(run_, "train").size(), 20);
}

TEST_F(FaultsTest, ARunThatIsOlderThanAFieldResumes) {
  ASSERT_THAT(Execute(Train({"trainer.max_steps=4"})), Succeeds());
  std::string config = Bytes(run_ / "config.textproto");
  const std::string field = "shuffle: true";
  ASSERT_OK(WriteFile(run_ / "config.textproto",
                      config.erase(config.find(field), field.size())));
  EXPECT_THAT(Execute(Train()), Exits(0, "Resuming from step 4"));
}

TEST_F(FaultsTest, WithNoReadableCheckpointNothingIsOverwritten) {
  ASSERT_THAT(Execute(Train({"trainer.max_steps=10"})), Succeeds());
  for (const int64_t step : SavedSteps(run_)) {
    std::filesystem::resize_file(
        run_ / absl::StrFormat("checkpoints/step-%06d/model.safetensors", step),
        100);
  }
  const auto files = Files();
  EXPECT_THAT(Execute(Train()), Exits(2, "no checkpoint in"));
  EXPECT_EQ(Files(), files);
}

TEST_F(FaultsTest, ABusyFolderIsRefused) {
  Subprocess first(Endless());
  ASSERT_TRUE(ReachesStep(run_, 1));
  EXPECT_THAT(Execute(Endless()), Exits(2, run_.string() + " is busy"));
  EXPECT_THAT(Execute(Endless({"--nproc=2"})), Exits(2, " is busy"));
  EXPECT_EQ(first.Wait(absl::ZeroDuration()), std::nullopt);
}

TEST_F(FaultsTest, AFolderOfOtherFilesIsRefused) {
  ASSERT_OK(WriteFile(run_ / "thesis.tex", "text"));
  EXPECT_THAT(Execute(Train()),
              Exits(2, "not a run folder, yet it holds thesis.tex"));
  EXPECT_THAT(ListFolder(run_).value(), ElementsAre(run_ / "thesis.tex"));
}

TEST_F(FaultsTest, AReadOnlyFolderIsRefused) {
  chmod(run_.c_str(), 0555);
  // Root may write anywhere but in places such as /proc.
  const std::string out =
      access(run_.c_str(), W_OK) == 0 ? "/proc/run" : run_.string();
  const Finished finished = Execute({"lib/testing/toy/train", "--out=" + out});
  EXPECT_THAT(finished, Exits(2, out));
  EXPECT_THAT(finished.output, HasSubstr("cannot"));
}

TEST_F(FaultsTest, ChangedDataIsRefusedButMovedDataIsNot) {
  const Path data = NewFolder();
  ASSERT_OK(WriteFile(data / "a", "one"));
  ASSERT_OK(WriteFile(data / "b", "one"));
  ASSERT_THAT(Execute(Train({"data.path=" + (data / "a").string(),
                             "trainer.max_steps=3"})),
              Succeeds());
  ASSERT_OK(WriteFile(data / "a", "two"));
  const auto files = Files();
  EXPECT_THAT(Execute(Train({"data.path=" + (data / "a").string()})),
              Exits(2, "the data has changed"));
  EXPECT_EQ(Files(), files);
  EXPECT_THAT(Execute(Train({"data.path=" + (data / "b").string()})),
              Exits(0, "Resuming from step 3"));
}

TEST_F(FaultsTest, MoreSignalsDuringTheSaveDoNoHarm) {
  Subprocess process(Endless({"model.unused=5000000"}));
  ASSERT_TRUE(ReachesStep(run_, 2));
  kill(process.id(), SIGTERM);
  ASSERT_TRUE(
      Eventually([&] { return !ListFolder(run_ / "checkpoints")->empty(); }));
  while (!process.Wait(absl::Milliseconds(1))) kill(process.id(), SIGINT);
  EXPECT_THAT(Finish(process), Exits(128 + SIGTERM, "Saved step"));
  EXPECT_EQ(Latest(run_).step, LogRows(run_, "train").back().step);
}

TEST_F(FaultsTest, ValidationHeedsASignalAndIsMadeUpFor) {
  const Command settings = {"--nproc=2", "trainer.validation.batch_size=1"};
  Subprocess process(
      Train(settings + Command{"data.validation_delay_ms=1500"}));
  ASSERT_TRUE(ReachesStep(run_, 5));
  kill(process.id(), SIGUSR1);
  ASSERT_THAT(Finish(process), Exits(128 + SIGUSR1, "Saved step 5"));
  EXPECT_TRUE(LogRows(run_, "val").empty());
  ASSERT_THAT(Execute(Train(settings)), Succeeds());
  const Path unbroken = NewFolder();
  ASSERT_THAT(Execute(Train(settings + Command{"--out=" + unbroken.string()})),
              Succeeds());
  EXPECT_EQ(LogWithoutTimings(run_), LogWithoutTimings(unbroken));
}

TEST_F(FaultsTest, ALongValidationTripsNoTimeout) {
  EXPECT_THAT(Execute(Train({"--nproc=2", "trainer.max_steps=1",
                             "trainer.validation.batch_size=1",
                             "data.validation_delay_ms=1500",
                             "trainer.rank_timeout_seconds=5"})),
              Succeeds());
}

TEST_F(FaultsTest, RanksEndWhenTheirLauncherIsKilled) {
  Subprocess launcher(Endless({"--nproc=2"}));
  ASSERT_TRUE(ReachesStep(run_, 2));
  const std::array ranks = {RankProcess(launcher, 0), RankProcess(launcher, 1)};
  kill(launcher.id(), SIGKILL);
  EXPECT_TRUE(
      Eventually([&] { return std::ranges::none_of(ranks, IsRunning); }));
  EXPECT_EQ(Latest(run_).step, LogRows(run_, "train").back().step);
}

TEST_F(FaultsTest, ADeadRankEndsTheOthers) {
  for (const int rank : {0, 2}) {
    const Path run = NewFolder();
    Subprocess launcher(Endless({"--nproc=3", "--out=" + run.string()}));
    ASSERT_TRUE(ReachesStep(run, 2));
    kill(RankProcess(launcher, rank), SIGKILL);
    const Finished finished = Finish(launcher);
    EXPECT_THAT(finished, Exits(1, absl::StrCat("rank ", rank,
                                                " was ended by signal 9")));
    EXPECT_THAT(finished.output, HasSubstr("lost contact with another rank"));
  }
}

TEST_F(FaultsTest, AnUnreadableSampleOnOneRankIsNamed) {
  EXPECT_THAT(Execute(Train({"--nproc=2", "data.fault=UNREADABLE"})),
              Exits(2, "sentence 5 is unreadable"));
  EXPECT_THAT(Execute(Train({"--check", "data.fault=UNREADABLE"})),
              Exits(2, "sentence 5 is unreadable"));
}

TEST_F(FaultsTest, RanksListenOnLoopbackOnly) {
  Subprocess launcher(Endless({"--nproc=2"}));
  ASSERT_TRUE(ReachesStep(run_, 1));
  std::set<std::string> sockets;
  for (const int rank : {0, 1}) {
    for (const Path& link :
         ListFolder(absl::StrCat("/proc/", RankProcess(launcher, rank), "/fd"))
             .value_or(std::vector<Path>())) {
      std::error_code closed;
      sockets.insert(std::filesystem::read_symlink(link, closed));
    }
  }
  std::vector<std::string> addresses;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    for (std::string line; std::getline(lines, line);) {
      const std::vector<std::string> cells =
          absl::StrSplit(line, ' ', absl::SkipEmpty());
      const bool listening = cells[3] == "0A";
      if (listening && sockets.contains("socket:[" + cells[9] + "]"))
        addresses.push_back(cells[1]);
    }
  }
  EXPECT_FALSE(addresses.empty());
  EXPECT_THAT(addresses, testing::Each(testing::StartsWith("0100007F:")));
}

TEST_F(FaultsTest, FewerSamplesThanRanks) {
  const Command settings = {"data.samples=2", "model.batch_norm=false"};
  const Path alone = NewFolder();
  ASSERT_THAT(Execute(Train(settings + Command{"--nproc=3"})), Succeeds());
  ASSERT_THAT(Execute(Train(settings + Command{"--out=" + alone.string()})),
              Succeeds());
  EXPECT_NEAR(Metric(LogRows(run_, "val").back(), "loss"),
              Metric(LogRows(alone, "val").back(), "loss"), 1e-4);
  EXPECT_THAT(Execute(Train({"--nproc=2", "--out=" + NewFolder().string()})),
              Exits(0, "batch statistics are meant for 5"));
}

TEST_F(FaultsTest, ClosedOutputDoesNoHarm) {
  for (const char* script :
       {R"("$@" >&- 2>&- <&-)", R"(set -o pipefail; "$@" 2>&1 | true)"}) {
    const Path run = NewFolder();
    EXPECT_THAT(Execute(Command{"bash", "-c", script, "bash"} +
                        Train({"--out=" + run.string()})),
                Succeeds());
    EXPECT_EQ(std::ranges::count(Bytes(run / "metrics.jsonl"), '\n'), 24);
    EXPECT_EQ(Bytes(run / ".lock"), "");
  }
}

TEST_F(FaultsTest, EvalWorksWhileCheckpointsArePruned) {
  Subprocess process(Endless(
      {"trainer.checkpoint.every_steps=1", "trainer.checkpoint.keep=1"}));
  ASSERT_TRUE(ReachesStep(run_, 3));
  for (int turn = 0; turn < 500; ++turn)
    ASSERT_OK(ReadCheckpoint(turn % 2 == 0 ? run_ : run_ / "checkpoints/latest",
                             Purpose::kUse)
                  .status());
  EXPECT_THAT(Execute({"lib/testing/toy/eval", "--checkpoint=" + run_.string(),
                       "--out=" + NewFolder().string()}),
              Succeeds());
}

TEST_F(FaultsTest, AFailingLoggerDoesNotStopTraining) {
  ASSERT_THAT(
      Execute(Train({"trainer.max_steps=2", "trainer.log.tensorboard=false"})),
      Succeeds());
  ASSERT_OK(WriteFile(run_ / "tensorboard", "a file in the way"));
  EXPECT_THAT(Execute(Train()), Exits(0, "logging to TensorBoard failed"));
  EXPECT_EQ(LogRows(run_, "train").size(), 20);
}

TEST_F(FaultsTest, ANonFiniteLossNamesItsTermSampleAndOp) {
  const Command settings = {"data.fault=NAN_LOSS", "trainer.batch_size=2",
                            "trainer.checkpoint.every_steps=1"};
  const Finished finished = Execute(Train(settings));
  EXPECT_THAT(
      finished,
      Exits(1, "the term size is nan (not finite), in samples =sentence 5."));
  const Checkpoint before = Latest(run_);
  EXPECT_THAT(finished.output,
              HasSubstr(absl::StrCat("at step ", before.step + 1, ",")));
  EXPECT_THAT(
      Execute(Train(settings + Command{"trainer.detect_anomaly=true"})),
      Exits(1, "came from aten::sqrt, giving [2], in the forward pass"));
  EXPECT_THAT(Execute(Train(settings + Command{"--nproc=2"})),
              Exits(1, "in samples =sentence 5."));
  EXPECT_TRUE(SameTensors(Latest(run_), before));
}

TEST_F(FaultsTest, ANonFiniteGradientNamesItsOp) {
  const Finished finished = Execute(
      Train({"data.fault=NAN_GRADIENT", "trainer.detect_anomaly=true"}));
  EXPECT_THAT(finished, Exits(1, "the gradient norm is nan"));
  EXPECT_THAT(finished.output, HasSubstr("in SqrtBackward0"));
}

TEST_F(FaultsTest, OutOfMemoryNamesTheFieldToLower) {
  if (__has_feature(address_sanitizer))
    GTEST_SKIP() << "AddressSanitizer aborts on a failed allocation";
  EXPECT_THAT(Execute(Train({"data.fault=OUT_OF_MEMORY"})),
              Exits(1, "Lower trainer.micro_batch_size"));
  // That run had done nothing, so its folder takes new settings.
  EXPECT_THAT(Execute(Train()), Succeeds());
}

TEST_F(FaultsTest, MemoryIsFlatOverTenThousandSteps) {
  if (__has_feature(address_sanitizer))
    GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
  ASSERT_THAT(Execute(Train({"trainer.steps=11000",
                             "trainer.validation.every_steps=100",
                             "trainer.checkpoint.every_steps=100"})),
              Succeeds());
  const std::vector<LogRow> rows = LogRows(run_, "train");
  EXPECT_LT(
      Metric(rows.back(), "peak_rss_mb") - Metric(rows[1000], "peak_rss_mb"),
      5);
}

}  // namespace
}  // namespace quintet
