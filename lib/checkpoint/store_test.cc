#include "lib/checkpoint/store.h"

#include <torch/torch.h>

#include "absl/strings/str_replace.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

Checkpoint Example(int64_t step, const at::Tensor& weight) {
  return {.experiment = "toy",
          .config = "model {}",
          .assets = {{"classes", "a,b"}},
          .step = step,
          .weights = {{"weight", weight}},
          .optimizer = {{"step/weight", at::tensor(step)}},
          .position = "{}"};
}

TEST(CheckpointStore, SavesTheValuesAtTheCallWithOrWithoutASnapshot) {
  for (const size_t limit : {CheckpointStore::kMaxSnapshotBytes, size_t{0}}) {
    const Path run = NewFolder();
    CheckpointStore store(run, 1, limit);
    ASSERT_OK(store.Tidy(-1));
    const at::Tensor weight = at::ones({1 << 20});
    ASSERT_OK(store.Save(Example(3, weight), -1));
    weight.zero_();
    if (limit == 0) EXPECT_THAT(SavedSteps(run), testing::ElementsAre(3));
    ASSERT_OK(store.Wait());
    const Checkpoint read = ReadCheckpoint(run, Purpose::kResume).value();
    EXPECT_TRUE(read.weights.at(0).second.eq(1).all().item<bool>());
    EXPECT_EQ(read.assets.at("classes"), "a,b");
  }
}

TEST(Checkpoint, NoFlippedBitGoesUnnoticed) {
  const Path folder = NewFolder();
  ASSERT_OK(WriteCheckpoint(folder, Example(3, at::ones({2, 3}))));
  for (const char* name : {"model.safetensors", "state.safetensors"}) {
    const std::string whole = Bytes(folder / name);
    for (size_t at = 0; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] ^= 1;
      ASSERT_OK(WriteFile(folder / name, damaged));
      EXPECT_FALSE(ReadCheckpoint(folder, Purpose::kResume).ok())
          << name << " at " << at;
    }
    ASSERT_OK(WriteFile(folder / name, whole));
  }
}

TEST(Checkpoint, ANewerFormatIsNotTakenForDamage) {
  const Path run = NewFolder();
  CheckpointStore store(run, 0);
  for (const int step : {1, 2})
    ASSERT_OK(store.Save(Example(step, at::ones({1})), -1));
  ASSERT_OK(store.Wait());
  const Path model = run / "checkpoints/step-000002/model.safetensors";
  ASSERT_OK(WriteFile(
      model, absl::StrReplaceAll(Bytes(model), {{R"("quintet_format":"1")",
                                                 R"("quintet_format":"9")"}})));
  EXPECT_THAT(store.ReadNewest().status().message(),
              testing::HasSubstr("from a newer Quintet"));
}

TEST(Checkpoint, ReadsTheWeightsOfALightningFile) {
  const Checkpoint checkpoint =
      ReadCheckpoint("data/formats/testdata/legacy.pt", Purpose::kUse).value();
  EXPECT_EQ(checkpoint.weights.at(0).first, "module.whole");
  EXPECT_TRUE(checkpoint.config.empty());
}

}  // namespace
}  // namespace quintet
