// Porter's second English stemmer (Snowball), which METEOR uses.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_STEMMER_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_STEMMER_H_

#include <string>

namespace quintet::mst_mixer {

// `word` is in lower case.
std::string Stem(std::string word);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_STEMMER_H_
