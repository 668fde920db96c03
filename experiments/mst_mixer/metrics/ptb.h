// Penn Treebank tokens, as the COCO caption scorers get them from Stanford's
// tokenizer: in lower case, and without punctuation.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_PTB_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_PTB_H_

#include <string_view>

#include "experiments/mst_mixer/metrics/words.h"

namespace quintet::mst_mixer {

Words PtbWords(std::string_view text);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_PTB_H_
