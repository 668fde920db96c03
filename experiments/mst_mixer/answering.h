// From questions to answers and result files. Call it in evaluation mode,
// without gradients.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_ANSWERING_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_ANSWERING_H_

#include <span>
#include <string>
#include <vector>

#include "experiments/mst_mixer/data/question_set.h"
#include "experiments/mst_mixer/model/beam_search.h"
#include "lib/distributed/communicator.h"

namespace quintet::mst_mixer {

// A copy of the batch on the model's device.
Batch ForModel(Batch batch, const MstMixer& model);

std::vector<Search> SearchAnswers(const MstMixer& model, const Batch& batch,
                                  const GenerateConfig& config);

struct Answerer {
  // The ranks take batches in turn, and each gets all the answers. An answer
  // depends on neither the ranks nor the other questions.
  absl::StatusOr<std::vector<std::string>> AnswerAll(
      const QuestionSet& questions, Communicator& ranks,
      bool shows_progress) const;

  const MstMixer& model;
  const Tokenizer& tokenizer;
  const GenerateConfig& config;
  uint64_t seed = 0;
};

// The corpus that predict.question and its fields describe.
Corpus OneQuestion(const PredictConfig& config, bool is_table);

// results.json in the challenge's format, and answers.csv to read.
absl::Status WriteAnswers(const Corpus& corpus,
                          std::span<const std::string> answers,
                          const Path& out);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_ANSWERING_H_
