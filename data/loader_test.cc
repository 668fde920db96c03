#include "data/loader.h"

#include <torch/torch.h>

#include <set>

#include "gmock/gmock.h"

namespace quintet {
namespace {

using testing::ElementsAre;

std::vector<int64_t> Indices(const std::vector<SampleDraw>& samples) {
  std::vector<int64_t> indices;
  for (const SampleDraw& sample : samples) indices.push_back(sample.index);
  return indices;
}

TEST(Sampler, EachEpochIsANewPermutation) {
  Sampler sampler({.samples = 50, .batch_size = 16, .seed = 3});
  ASSERT_EQ(sampler.steps_per_epoch(), 4);
  std::vector<int64_t> epochs[2];
  std::set<uint64_t> keys;
  for (int step = 0; step < 8; ++step) {
    for (const SampleDraw& sample : sampler.Plan(step)) {
      epochs[step / 4].push_back(sample.index);
      keys.insert(sample.key);
    }
  }
  EXPECT_EQ(std::set(epochs[0].begin(), epochs[0].end()).size(), 50);
  EXPECT_THAT(epochs[1], testing::UnorderedElementsAreArray(epochs[0]));
  EXPECT_NE(epochs[0], epochs[1]);
  EXPECT_EQ(keys.size(), 100);
  EXPECT_EQ(Sampler({.samples = 50, .batch_size = 16, .seed = 3}).Plan(5),
            sampler.Plan(5));
  EXPECT_NE(Sampler({.samples = 50, .batch_size = 16, .seed = 4}).Plan(5),
            sampler.Plan(5));
}

TEST(Sampler, DropLastAndFixedEpochs) {
  EXPECT_EQ(Sampler({.samples = 50, .batch_size = 16, .drop_last = true})
                .steps_per_epoch(),
            3);
  EXPECT_EQ(Sampler({.samples = 5, .batch_size = 16, .drop_last = true})
                .Plan(0)
                .size(),
            5);
  Sampler cycling({.samples = 20, .batch_size = 20, .steps_per_epoch = 3});
  EXPECT_EQ(cycling.steps_per_epoch(), 3);
  EXPECT_NE(Indices(cycling.Plan(0)), Indices(cycling.Plan(1)));
}

TEST(Sampler, EvaluationKeysDoNotDependOnTheBatch) {
  Sampler small({.samples = 5, .batch_size = 2, .training = false});
  Sampler large({.samples = 5, .batch_size = 9, .training = false});
  EXPECT_THAT(Indices(large.Plan(0)), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(small.Plan(2)[0], large.Plan(0)[4]);
}

TEST(ShareOfRank, CoversTheBatchOnceInOrder) {
  for (int size = 1; size < 12; ++size) {
    const std::vector<SampleDraw> batch =
        Sampler({.samples = size, .batch_size = size}).Plan(0);
    for (int ranks = 1; ranks < 5; ++ranks) {
      for (const int limit : {0, 1, 3}) {
        std::vector<SampleDraw> joined;
        for (int rank = 0; rank < ranks; ++rank) {
          for (const auto part : ShareOfRank(batch, rank, ranks, limit)) {
            EXPECT_TRUE(!part.empty() &&
                        (limit == 0 || std::ssize(part) <= limit));
            joined.insert(joined.end(), part.begin(), part.end());
          }
          EXPECT_FALSE(joined.empty());
        }
        EXPECT_EQ(joined, batch);
      }
    }
  }
}

class Numbers : public Dataset {
 public:
  std::string SampleId(int64_t index) const override {
    return std::to_string(index);
  }
  uint64_t Fingerprint() const override { return 0; }
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    if (samples[0].index == 7) return BadInput("seven is broken");
    if (samples[0].index == 8) throw std::runtime_error("eight threw");
    return Batch{{{"index", at::tensor(samples[0].index)}}};
  }

 private:
  int64_t Count() const override { return 10; }
};

TEST(Loader, KeepsOrderAndReportsEachFailureAtItsStep) {
  const Numbers numbers;
  Loader loader(numbers, Sampler({.samples = 10, .training = false}),
                {.first_step = 2, .end_step = 10, .threads = 3});
  for (int step = 2; step < 7; ++step) {
    EXPECT_EQ(loader.Next().value().at(0).tensors.at("index").item<int64_t>(),
              step);
  }
  EXPECT_EQ(loader.Next().status().message(), "seven is broken");
  EXPECT_THAT(loader.Next().status().message(),
              testing::HasSubstr("eight threw"));
}

}  // namespace
}  // namespace quintet
