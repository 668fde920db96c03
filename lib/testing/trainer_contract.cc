#include "lib/testing/trainer_contract.h"

#include <torch/cuda.h>

#include <csignal>
#include <random>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "lib/checkpoint/store.h"

namespace quintet {
namespace {

using absl::StrCat;

Command Training(const Path& out, int steps) {
  return ContractSubject().train + Command{StrCat("--out=", out.string()),
                                           StrCat("trainer.steps=", steps),
                                           "trainer.device=cpu",
                                           "trainer.batch_size=7",
                                           "trainer.log_every_steps=1",
                                           "trainer.validation.every_steps=5"};
}

bool IsSaving(const Path& run) {
  return std::ranges::any_of(
      ListFolder(run / "checkpoints").value_or(std::vector<Path>()),
      [](const Path& entry) { return entry.extension() == ".partial"; });
}

// Kills all of a run's processes, by turns in a save and at a random moment.
void KillRepeatedly(const Command& command, const Path& run) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 6; ++turn) {
    const std::vector<int64_t> saved = SavedSteps(run);
    Subprocess process(command);
    ASSERT_TRUE(ReachesStep(run, (saved.empty() ? 0 : saved.back()) + 1))
        << process.Output();
    const auto over = [&] {
      return process.Wait(absl::ZeroDuration()).has_value();
    };
    Eventually([&] { return over() || SavedSteps(run) != saved; });
    while (turn % 2 == 0 && !IsSaving(run) && !over()) {
    }
    if (turn % 2 == 1) absl::SleepFor(absl::Microseconds(random() % 20000));
    ASSERT_FALSE(turn == 0 && over())
        << "the run ended before it could be killed:\n"
        << process.Output();
  }
}

void ExpectKillsChangeNothing(const Command& more) {
  const Path unbroken = NewFolder();
  const Path killed = NewFolder();
  const Command settings = more + Command{"trainer.checkpoint.every_steps=2"};
  ASSERT_THAT(Execute(Training(unbroken, 80) + settings), Succeeds());
  KillRepeatedly(Training(killed, 80) + settings, killed);
  ASSERT_THAT(Execute(Training(killed, 80) + settings), Succeeds());
  EXPECT_TRUE(SameTensors(Latest(killed), Latest(unbroken)));
  EXPECT_EQ(Latest(killed).position, Latest(unbroken).position);
  EXPECT_EQ(LogWithoutTimings(killed), LogWithoutTimings(unbroken));
  EXPECT_EQ(LogRows(killed, "train").size(), 80);
  EXPECT_EQ(SavedSteps(killed), SavedSteps(unbroken));
  EXPECT_FALSE(IsSaving(killed));
}

// Every term, in training and validation.
void ExpectSameLosses(const Path& got, const Path& want) {
  const std::vector<LogRow> got_rows = LogRows(got, "");
  const std::vector<LogRow> want_rows = LogRows(want, "");
  ASSERT_EQ(got_rows.size(), want_rows.size());
  for (size_t i = 0; i < want_rows.size(); ++i) {
    for (const auto& [name, value] : want_rows[i].metrics) {
      if (name == "epoch") break;
      const bool is_share = std::ranges::any_of(
          ContractSubject().shares,
          [&](const std::string& ending) { return name.ends_with(ending); });
      const double relative =
          name == "grad_norm" ? ContractSubject().grad_norm_tolerance : 2e-4;
      EXPECT_NEAR(Metric(got_rows[i], name), value,
                  is_share ? 1e-3 : relative * std::abs(value) + 1e-7)
          << want_rows[i].split << " " << want_rows[i].step << " " << name;
    }
  }
}

TEST(TrainerContract, KilledRunsEndBitIdentical) {
  ExpectKillsChangeNothing({"trainer.threads=2", "trainer.micro_batch_size=4"});
}

TEST(TrainerContract, KilledRunsOnTwoRanksEndBitIdentical) {
  ExpectKillsChangeNothing({"--nproc=2", "trainer.threads=1"});
}

TEST(TrainerContract, ASignalToAnyRankSavesAndStopsAll) {
  const Path stopped = NewFolder();
  const Command settings = {"--nproc=2", "trainer.threads=1"};
  int64_t step = 0;
  for (const auto& [signal, rank] :
       {std::pair(SIGTERM, 1), {SIGINT, 0}, {SIGUSR1, 1}}) {
    Subprocess process(Training(stopped, 100000) + settings);
    ASSERT_TRUE(ReachesStep(stopped, step + 2)) << process.Output();
    kill(RankProcess(process, rank), signal);
    const Finished finished = Finish(process);
    step = Latest(stopped).step;
    ASSERT_THAT(finished,
                Exits(128 + signal, StrCat("Saved step ", step, " ")));
    EXPECT_EQ(LogRows(stopped, "train").back().step, step);
  }
  const Path unbroken = NewFolder();
  for (const Path& run : {stopped, unbroken}) {
    ASSERT_THAT(Execute(Training(run, 100000) + settings +
                        Command{StrCat("trainer.max_steps=", step + 3)}),
                Succeeds());
  }
  EXPECT_TRUE(SameTensors(Latest(stopped), Latest(unbroken)));
  EXPECT_EQ(LogWithoutTimings(stopped), LogWithoutTimings(unbroken));
}

TEST(TrainerContract, RanksAndMicroBatchesDoNotChangeTraining) {
  const Command plain =
      ContractSubject().without_batch_statistics + Command{"trainer.threads=1"};
  const Path whole = NewFolder();
  ASSERT_THAT(Execute(Training(whole, 10) + plain), Succeeds());
  for (const Command& split :
       std::vector<Command>{{"--nproc=1"},
                            {"--nproc=2"},
                            {"--nproc=3", "trainer.micro_batch_size=2"},
                            {"trainer.micro_batch_size=1"},
                            {"trainer.kernels=REFERENCE"}}) {
    SCOPED_TRACE(split[0]);
    const Path run = NewFolder();
    ASSERT_THAT(Execute(Training(run, 10) + plain + split), Succeeds());
    ExpectSameLosses(run, whole);
  }
  for (const std::string ranks : {"--nproc=1", "--nproc=3"}) {
    SCOPED_TRACE("two ranks, then " + ranks);
    const Path run = NewFolder();
    ASSERT_THAT(Execute(Training(run, 10) + plain +
                        Command{"--nproc=2", "trainer.max_steps=5"}),
                Succeeds());
    ASSERT_THAT(Execute(Training(run, 10) + plain + Command{ranks}),
                Exits(0, "Resuming from step 5"));
    ExpectSameLosses(run, whole);
  }
}

TEST(TrainerContract, OnAGpuGraphsAndNcclAgreeWithEagerSteps) {
  if (!torch::cuda::is_available()) GTEST_SKIP() << "no GPU, or a CPU build";
  // Long enough for each stage and size class to be captured and replayed.
  const auto train = [](const Path& out, const Command& more) {
    return Execute(Training(out, 30) +
                   ContractSubject().without_batch_statistics +
                   Command{"trainer.device=cuda"} + more);
  };
  const Path eager = NewFolder();
  ASSERT_THAT(train(eager, {"trainer.cuda.graphs=false"}), Succeeds());
  for (const Command& way :
       std::vector<Command>{{"trainer.cuda.graphs=true"},
                            {"trainer.cuda.graphs=false", "--nproc=1"},
                            {"trainer.cuda.graphs=true", "--nproc=1",
                             "trainer.micro_batch_size=4"}}) {
    SCOPED_TRACE(absl::StrJoin(way, " "));
    const Path run = NewFolder();
    ASSERT_THAT(train(run, way + Command{"trainer.max_steps=15"}), Succeeds());
    ASSERT_THAT(train(run, way), Exits(0, "Resuming from step 15"));
    ExpectSameLosses(run, eager);
  }
}

TEST(TrainerContract, Bfloat16FollowsFloat32) {
  const Path exact = NewFolder();
  const Path rounded = NewFolder();
  ASSERT_THAT(Execute(Training(exact, 10)), Succeeds());
  ASSERT_THAT(
      Execute(Training(rounded, 10) + Command{"trainer.precision=BFLOAT16"}),
      Succeeds());
  const double want = Metric(LogRows(exact, "val").back(), "loss");
  const double got = Metric(LogRows(rounded, "val").back(), "loss");
  EXPECT_NE(got, want);
  EXPECT_NEAR(got, want, 0.03 * want);
  for (const auto& [name, tensor] : Latest(rounded).weights)
    EXPECT_NE(tensor.scalar_type(), at::kBFloat16) << name;
}

TEST(TrainerContract, ADamagedCheckpointFallsBackToTheOneBefore) {
  const Path run = NewFolder();
  const Command command =
      Training(run, 10) + Command{"trainer.checkpoint.every_steps=5"};
  ASSERT_THAT(Execute(command), Succeeds());
  const Checkpoint whole = Latest(run);
  const std::vector<std::string> log = LogWithoutTimings(run);
  std::string bytes = Bytes(run / "checkpoints/step-000010/state.safetensors");
  bytes[bytes.size() - 9] ^= 1;
  ASSERT_OK(
      WriteFile(run / "checkpoints/step-000010/state.safetensors", bytes));
  ASSERT_THAT(Execute(command), Exits(0, "using step 5"));
  EXPECT_TRUE(SameTensors(Latest(run), whole));
  EXPECT_EQ(LogWithoutTimings(run), log);
  EXPECT_TRUE(Exists(run / "checkpoints/step-000010.damaged"));
}

TEST(TrainerContract, DivergenceStopsBeforeTheWeightsAreLost) {
  const Path run = NewFolder();
  const Finished finished = Execute(
      Training(run, 50) +
      Command{"trainer.optimizer.kind=SGD", "trainer.optimizer.clip_norm=0",
              "trainer.optimizer.lr=1e12", "trainer.checkpoint.every_steps=1"});
  ASSERT_THAT(finished,
              Exits(1, StrCat("at step ", Latest(run).step + 1, ",")));
  EXPECT_THAT(finished.output,
              testing::ContainsRegex("not finite.*last losses were: [0-9]"));
  for (const auto& [name, tensor] : Latest(run).weights)
    EXPECT_TRUE(tensor.isfinite().all().item<bool>()) << name;
}

}  // namespace
}  // namespace quintet
