// The challenges' scores: BLEU, METEOR, ROUGE-L and CIDEr-D for AVSD, as
// fractions, and WUPS for NExT-QA, in percent.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_SCORING_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_SCORING_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "experiments/mst_mixer/config.pb.h"
#include "experiments/mst_mixer/data/corpus.h"
#include "experiments/mst_mixer/metrics/wups.h"
#include "lib/train/experiment.h"

namespace quintet::mst_mixer {

// An AVSD answer as its scorers see it. DSTC7's drops every word of one
// character; the others, only full stops and commas.
Words AnswerWords(std::string_view answer, bool drops_single_characters);

// NExT-OE's table: the mean of each type of question, and of each first letter.
// TN and TP are one type, TPN.
Metrics WupsByType(std::span<const std::string> types,
                   std::span<const double> scores);

class Scorer {
 public:
  // Finds the files that scoring needs. `references` must outlive it.
  static absl::StatusOr<Scorer> Create(const EvalConfig& config,
                                       const Corpus& references);

  // Of answers to the references' first questions.
  absl::StatusOr<Scores> Score(std::span<const std::string> answers) const;

 private:
  absl::Status ScoreOverlap(std::span<const Attempt> attempts,
                            Scores& scores) const;
  void ScoreWups(std::span<const Attempt> attempts, Scores& scores) const;

  EvalConfig config_;
  const Corpus* references_ = nullptr;
  bool drops_single_characters_ = false;
  std::optional<WordNet> wordnet_;
  absl::flat_hash_set<std::string> stop_words_;
};

// Scores config.input. A missing answer counts as empty, and is reported.
absl::StatusOr<Scores> ScoreResultFile(const EvalConfig& config,
                                       const DataConfig& data);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_SCORING_H_
