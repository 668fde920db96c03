// What an experiment's data looks like to the trainer.

#ifndef QUINTET_DATA_DATASET_H_
#define QUINTET_DATA_DATASET_H_

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/status.h"

namespace quintet {

// One use of one sample. All randomness in that use derives from `key`.
struct SampleDraw {
  bool operator==(const SampleDraw&) const = default;

  int64_t index = 0;
  uint64_t key = 0;
};

struct Batch {
  int64_t size() const { return std::ssize(samples); }

  // From the data set.
  std::map<std::string, at::Tensor> tensors;
  // How many tokens, valid pixels and so on the batch holds, by name.
  std::map<std::string, double> counts;

  // From LoadBatch(), which also adds the tensor "keys": [samples] int64.
  std::vector<SampleDraw> samples;
};

class Dataset {
 public:
  virtual ~Dataset() = default;

  int64_t size() const { return std::min(Count(), limit_); }
  void KeepFirst(int64_t count) { limit_ = count; }

  // The name of a sample in messages and results.
  virtual std::string SampleId(int64_t index) const = 0;

  // Changes when the data does, but not when it moves. A run resumes only on
  // the data that it started with.
  virtual uint64_t Fingerprint() const = 0;

  // A pure function of its argument. Several threads call it at once.
  virtual absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const = 0;

 private:
  virtual int64_t Count() const = 0;

  int64_t limit_ = std::numeric_limits<int64_t>::max();
};

absl::StatusOr<Batch> LoadBatch(const Dataset& dataset,
                                std::span<const SampleDraw> samples);

// Rounds a ragged batch's rows up, so that few CUDA graphs serve all batches.
// There are eight classes for each doubling, at least `least_step` apart.
int64_t SizeClass(int64_t rows, int64_t least_step);

}  // namespace quintet

#endif  // QUINTET_DATA_DATASET_H_
