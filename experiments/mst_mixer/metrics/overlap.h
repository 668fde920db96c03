// Metrics of shared words, as the COCO caption scorers compute them.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_OVERLAP_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_OVERLAP_H_

#include <array>
#include <span>

#include "experiments/mst_mixer/metrics/words.h"

namespace quintet::mst_mixer {

constexpr int kOrders = 4;

// BLEU-1 to BLEU-4 (Papineni et al. 2002). `all` pools the counts.
std::array<CorpusScore, kOrders> Bleu(std::span<const Attempt> attempts);

// Lin 2004, from the best precision and the best recall over the references.
CorpusScore RougeL(std::span<const Attempt> attempts);

// Vedantam et al. 2015. An n-gram's rarity is measured on these references.
CorpusScore CiderD(std::span<const Attempt> attempts);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_OVERLAP_H_
