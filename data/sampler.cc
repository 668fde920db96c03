#include "data/sampler.h"

#include <algorithm>

#include "data/random.h"

namespace quintet {

Sampler::Sampler(const Options& options)
    : options_(options),
      steps_per_pass_(std::max<int64_t>(
          1,
          (options.samples + (options.drop_last ? 0 : options.batch_size - 1)) /
              options.batch_size)),
      steps_per_epoch_(options.steps_per_epoch > 0 ? options.steps_per_epoch
                                                   : steps_per_pass_) {}

std::vector<SampleDraw> Sampler::Plan(int64_t step) {
  const int64_t in_epoch = step % steps_per_epoch_;
  uint64_t step_key = DeriveKey(options_.seed, "evaluation");
  if (options_.training) {
    step_key = DeriveKey(DeriveKey(options_.seed, "training"), step);
    const uint64_t epoch_key =
        DeriveKey(DeriveKey(options_.seed, "order"), step / steps_per_epoch_);
    const uint64_t pass_key = DeriveKey(epoch_key, in_epoch / steps_per_pass_);
    if (order_.empty() || order_key_ != pass_key) {
      order_key_ = pass_key;
      order_ = Random(pass_key, "order").Permutation(options_.samples);
    }
  }
  const int64_t first = in_epoch % steps_per_pass_ * options_.batch_size;
  std::vector<SampleDraw> batch;
  for (int64_t at = first;
       at < std::min(first + options_.batch_size, options_.samples); ++at) {
    const int64_t index =
        options_.training && options_.shuffle ? order_[at] : at;
    batch.push_back({index, DeriveKey(step_key, index)});
  }
  return batch;
}

std::vector<std::span<const SampleDraw>> ShareOfRank(
    std::span<const SampleDraw> batch, int rank, int ranks, int64_t limit) {
  // Rounding up gives rank 0, whose batch statistics are saved, a sample first.
  const auto boundary = [&](int64_t index) {
    return (std::ssize(batch) * index + ranks - 1) / ranks;
  };
  const int64_t end = boundary(rank + 1);
  if (limit == 0) limit = end;
  std::vector<std::span<const SampleDraw>> parts;
  for (int64_t at = boundary(rank); at < end; at += limit) {
    parts.push_back(batch.subspan(at, std::min(limit, end - at)));
  }
  return parts;
}

}  // namespace quintet
