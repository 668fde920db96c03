// The original's beam search, for a whole batch and with a key-value cache.
//
// At each step from min_generation_length on, every live hypothesis also gives
// a finished one, scored log p + log p(</s>) + length_penalty (length + 1). The
// beam goes on with the best extensions other than </s> and <unk>.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BEAM_SEARCH_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BEAM_SEARCH_H_

#include <cmath>
#include <vector>

#include "experiments/mst_mixer/model/mst_mixer.h"
#include "experiments/mst_mixer/text/tokenizer.h"

namespace quintet::mst_mixer {

struct Search {
  Tokens answer;  // The best finished hypothesis, without start or end token.
  double score = -HUGE_VAL;
  std::vector<double> finished_scores;
  std::vector<Tokens> live;  // Best first.
};

enum class Stopping : uint8_t {
  kWhenDecided,  // Once no answer can change. The answers are the same.
  kAtFullLength,
};

// One search for each of the sets of `encoded` [rows, d]. Call it without
// gradients.
std::vector<Search> BeamSearch(const MstMixer& model, const at::Tensor& encoded,
                               const PackedSets& sets,
                               const GenerateConfig& config,
                               Stopping stopping = Stopping::kWhenDecided);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BEAM_SEARCH_H_
