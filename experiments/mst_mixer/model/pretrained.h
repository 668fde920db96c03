// Starts from a Hugging Face BART.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_PRETRAINED_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_PRETRAINED_H_

#include <string>

#include "experiments/mst_mixer/model/mst_mixer.h"

namespace quintet::mst_mixer {

// `source` is a folder or a hub name, of any BART class. Every one of BART's
// own weights must be there. Its embedding fills the first rows of the model's;
// the added tokens, the projections and the mixer keep their first weights.
absl::Status LoadBart(const std::string& source, MstMixer& model);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_PRETRAINED_H_
