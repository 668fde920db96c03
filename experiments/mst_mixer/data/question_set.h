// A corpus's questions with their videos' features, as a data set.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_QUESTION_SET_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_QUESTION_SET_H_

#include <memory>
#include <string>
#include <vector>

#include "experiments/mst_mixer/data/batch.h"
#include "experiments/mst_mixer/data/features.h"

namespace quintet::mst_mixer {

class QuestionSet : public Dataset {
 public:
  // Checks that every video has features. `tokenizer` must outlive it.
  static absl::StatusOr<std::unique_ptr<QuestionSet>> Create(
      Corpus corpus, const ModelConfig& model, const DataConfig& data,
      const Tokenizer& tokenizer, bool training);

  const Corpus& corpus() const { return corpus_; }

  std::string SampleId(int64_t index) const override {
    return corpus_.Id(index);
  }
  uint64_t Fingerprint() const override;

  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    return Pack(samples, data_.sizes_follow_batch());
  }

  // For generation: each question is as it would be alone, with noise that
  // depends only on the seed and its id.
  absl::StatusOr<Batch> LoadApart(int64_t first, int64_t count,
                                  uint64_t seed) const;

 private:
  int64_t Count() const override { return std::ssize(corpus_.questions); }
  absl::StatusOr<Batch> Pack(std::span<const SampleDraw> samples,
                             bool equal_sizes) const;
  absl::StatusOr<Example> MakeExample(const SampleDraw& sample,
                                      std::vector<at::Tensor> streams,
                                      int64_t rows) const;

  Corpus corpus_;
  ModelConfig model_;
  DataConfig data_;
  const Tokenizer* tokenizer_ = nullptr;
  bool training_ = false;
  std::unique_ptr<Features> features_;
  std::map<std::string, std::string> feature_source_;  // By video.
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_QUESTION_SET_H_
