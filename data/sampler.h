// Plans which samples each step sees. The plan is a pure function of the seed
// and the step, and is made for the whole batch before ranks divide it.

#ifndef QUINTET_DATA_SAMPLER_H_
#define QUINTET_DATA_SAMPLER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "data/dataset.h"

namespace quintet {

class Sampler {
 public:
  struct Options {
    int64_t samples = 0;
    int64_t batch_size = 1;
    uint64_t seed = 0;
    // Training shuffles each pass, and gives a sample a new key at each step.
    // Evaluation goes in order, and a sample keeps its key.
    bool training = true;
    bool shuffle = true;     // Only in training.
    bool drop_last = false;  // Unless the short batch is the only one.
    int64_t steps_per_epoch =
        0;  // 0 for one pass; else passes repeat or end early.
  };

  explicit Sampler(const Options& options);

  int64_t steps_per_epoch() const { return steps_per_epoch_; }

  // The batch of the step that follows `step` earlier ones.
  std::vector<SampleDraw> Plan(int64_t step);

 private:
  Options options_;
  int64_t steps_per_pass_;
  int64_t steps_per_epoch_;
  uint64_t order_key_ = 0;  // Of the pass in `order_`.
  std::vector<int64_t> order_;
};

// One rank's part of a batch, cut into micro-batches of at most `limit` samples
// (0 for no limit). It is empty when there are fewer samples than ranks.
std::vector<std::span<const SampleDraw>> ShareOfRank(
    std::span<const SampleDraw> batch, int rank, int ranks, int64_t limit);

}  // namespace quintet

#endif  // QUINTET_DATA_SAMPLER_H_
