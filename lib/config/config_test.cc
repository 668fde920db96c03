#include <random>

#include "data/testing/status_and_files.h"
#include "lib/config/help.h"
#include "lib/config/text.h"
#include "lib/train/trainer.pb.h"

namespace quintet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TrainerConfig With(const std::vector<std::string>& overrides) {
  TrainerConfig config;
  for (const std::string& assignment : overrides)
    EXPECT_EQ(ApplyOverride(assignment, config), absl::OkStatus());
  return config;
}

absl::Status Refusal(const std::string& assignment) {
  TrainerConfig config;
  RETURN_IF_ERROR(ApplyOverride(assignment, config));
  return ResolveFields(config);
}

TEST(Override, Scalars) {
  const TrainerConfig config =
      With({"max_steps=010", "init_from=my runs/é=1,\\x", "device='cpu'",
            "precision=bfloat16", "drop_last=True", "optimizer.lr=1e-5"});
  EXPECT_EQ(config.max_steps(), 10);
  EXPECT_EQ(config.init_from(), "my runs/é=1,\\x");
  EXPECT_EQ(config.device(), "cpu");
  EXPECT_EQ(config.precision(), TrainerConfig::BFLOAT16);
  EXPECT_TRUE(config.drop_last());
  EXPECT_EQ(config.optimizer().lr(), 1e-5);
}

TEST(Override, Lists) {
  EXPECT_THAT(With({"freeze=[x]", "freeze=[a.*, b]"}).freeze(),
              ElementsAre("a.*", "b"));
  EXPECT_THAT(
      With({R"(freeze=["a,b", "c"])", "freeze[1]=d", "freeze[2]=e"}).freeze(),
      ElementsAre("a,b", "d", "e"));
  EXPECT_THAT(With({"freeze=a", "freeze=[]"}).freeze(), ElementsAre());
  const TrainerConfig config =
      With({"optimizer.groups=[{lr: 1}, {lr: 2}]", "optimizer.groups[0].lr=3",
            "optimizer.groups[2].lr=4"});
  ASSERT_EQ(config.optimizer().groups_size(), 3);
  EXPECT_EQ(
      config.optimizer().groups(0).lr() + config.optimizer().groups(1).lr(), 5);
}

TEST(Override, RefusalsSayWhatWasExpected) {
  EXPECT_THAT(Refusal("max_step=1"), IsBadInput("nearest is max_steps"));
  EXPECT_THAT(Refusal("lr=1"), IsBadInput("nearest is optimizer.lr"));
  EXPECT_THAT(Refusal("seed.x=1"), IsBadInput("no field seed.x"));
  EXPECT_THAT(Refusal("max_steps=1.5"),
              IsBadInput("max_steps: expected a whole number, found '1.5'"));
  EXPECT_THAT(Refusal("max_steps="), IsBadInput("expected a whole number"));
  EXPECT_THAT(Refusal("optimizer.lr=0,5"), IsBadInput("expected a number"));
  EXPECT_THAT(Refusal("optimizer.lr=nan"), IsBadInput("found nan"));
  EXPECT_THAT(Refusal("batch_size=0"),
              IsBadInput("batch_size: expected at least 1"));
  EXPECT_THAT(Refusal("precision=half"),
              IsBadInput("one of FLOAT32, BFLOAT16"));
  EXPECT_THAT(Refusal("optimizer.groups[1].lr=1"),
              IsBadInput("index from 0 to 0"));
  EXPECT_THAT(Refusal("optimizer.groups.lr=1"), IsBadInput("groups[0]"));
  EXPECT_THAT(Refusal("seed"), IsBadInput("expected field=value"));
}

TEST(Override, RandomTextNeverCrashes) {
  const std::vector<std::string> pieces = {
      "optimizer", "groups", "freeze", "seed", ".",  ".", "[", "]",
      "[0]",       "=",      "{",      "}",    "\"", "1", "-", ","};
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (unsigned i = random() % 9; i > 0; --i)
      text += pieces[random() % pieces.size()];
    const absl::Status status = Refusal(text);
    EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << text;
  }
}

TEST(ConfigText, ErrorsNameTheLineAndTheNearestField) {
  TrainerConfig config;
  EXPECT_THAT(ParseConfig("seed: 1\noptimizer { weight_dekay: 1 }",
                          "a.textproto", config),
              IsBadInput("a.textproto:2: there is no field weight_dekay here; "
                         "the nearest is optimizer.weight_decay"));
  EXPECT_THAT(ParseConfig("precision: HALF", "a", config),
              IsBadInput("one of FLOAT32"));
  EXPECT_THAT(ParseConfig("device: “cpu”", "a", config),
              IsBadInput("curly quote"));
}

TEST(ConfigText, EveryLineEndingEndsAComment) {
  TrainerConfig config;
  ASSERT_OK(ParseConfig("# one\r\nepochs: 3 # two\rseed: 4", "a", config));
  EXPECT_EQ(config.epochs() * config.seed(), 12);
}

TEST(ConfigText, AResolvedConfigIsWholeAndReadsBack) {
  TrainerConfig config =
      With({"init_from=é \"x\"", "optimizer.lr=0.1234567890123456"});
  ASSERT_OK(ResolveFields(config));
  EXPECT_TRUE(config.checkpoint().has_keep());
  EXPECT_TRUE(config.init_from().starts_with("/"));
  TrainerConfig again;
  ASSERT_OK(ParseConfig(ConfigText(config), "a", again));
  EXPECT_EQ(again.SerializeAsString(), config.SerializeAsString());
}

TEST(ConfigDifferences, LeavesOutWhatMayChangeOnResume) {
  const TrainerConfig changed = With(
      {"max_steps=5", "checkpoint.keep=9", "optimizer.lr=0.5", "freeze=a"});
  EXPECT_THAT(
      ConfigDifferences(TrainerConfig(), changed, FieldFilter::kNotResumable),
      ElementsAre("freeze: unset -> [\"a\"]", "optimizer.lr: 0.001 -> 0.5"));
}

TEST(FieldsHelp, ShowsValuesAndComments) {
  EXPECT_THAT(FieldsHelp(With({"batch_size=7"})),
              HasSubstr("  batch_size=7\n      Samples in one update"));
}

}  // namespace
}  // namespace quintet
