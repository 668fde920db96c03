// Loads the coming steps' batches on other threads, and hands them out in
// order.

#ifndef QUINTET_DATA_LOADER_H_
#define QUINTET_DATA_LOADER_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "data/dataset.h"
#include "data/sampler.h"

namespace quintet {

// One rank's micro-batches for one step.
using StepBatches = std::vector<Batch>;

class Loader {
 public:
  struct Options {
    int64_t first_step = 0;
    int64_t end_step = 0;
    int rank = 0;
    int ranks = 1;
    int64_t micro_batch_size = 0;
    int threads = 1;  // Each works up to two steps ahead.
    // For a GPU, tensors are page-locked, so that it copies them without
    // waiting.
    at::Device device = at::kCPU;
    std::function<void(Batch&)> finish;  // If set, applied to each batch.
  };

  // `dataset` must outlive the loader.
  Loader(const Dataset& dataset, Sampler sampler, const Options& options);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  // At most once for each step from first_step to before end_step.
  absl::StatusOr<StepBatches> Next();

 private:
  void Work();
  absl::StatusOr<StepBatches> Load(const std::vector<SampleDraw>& plan) const;

  const Dataset& dataset_;
  const Options options_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  Sampler sampler_;
  int64_t next_to_load_;
  int64_t next_to_give_;
  std::map<int64_t, absl::StatusOr<StepBatches>> ready_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace quintet

#endif  // QUINTET_DATA_LOADER_H_
