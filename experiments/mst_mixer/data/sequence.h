// The encoder's input for one question, in training and generation alike.
//
//   AVSD     <s1> rgb <s0> flow <s2> sam <s3> audio <s> <s4> caption </s>
//            </s> utterance ... </s> <s5> question </s>
//   NExT-QA  <s0> appearance <s1> motion <s2> question

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_SEQUENCE_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_SEQUENCE_H_

#include <optional>
#include <string>
#include <vector>

#include "experiments/mst_mixer/config.pb.h"
#include "experiments/mst_mixer/data/corpus.h"
#include "experiments/mst_mixer/text/tokenizer.h"

namespace quintet::mst_mixer {

struct Stream {
  std::string name;   // Of its features' folder.
  std::string layer;  // Of its projection.
  int64_t width = 0;
  int state = 0;  // The number of its state token.
};

std::vector<Stream> StreamsOf(const ModelConfig& model);
// The streams, then the history if there is one, then the question.
int64_t CountModalities(const ModelConfig& model);

struct Prompt {
  std::optional<Tokens> caption;
  std::vector<Tokens> history;  // Questions and answers in turn, oldest first.
  Tokens question;
};

// With at most `pairs` earlier questions and answers.
Prompt PromptOf(const Tokenizer& tokenizer, const Dialog& dialog, size_t turn,
                size_t pairs, bool with_caption);

struct Sequence {
  // Positions in `tokens`. The mixer takes its nodes from the candidates.
  struct Modality {
    int64_t state = 0;
    int64_t first_candidate = 0;
    int64_t candidates = 0;
  };

  Tokens tokens;  // With <place_holder> where a feature row goes.
  std::vector<Modality> modalities;
  int64_t dropped_tokens = 0;
};

// Each stream has `rows` rows. Past the model's positions it drops the oldest
// pairs of the history, and then the caption's end.
absl::StatusOr<Sequence> BuildSequence(const ModelConfig& model,
                                       const Prompt& prompt, int64_t rows);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_SEQUENCE_H_
