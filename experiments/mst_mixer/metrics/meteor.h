// METEOR 1.5 (Denkowski and Lavie 2014), with its English ranking parameters.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_H_

#include <span>
#include <vector>

#include "experiments/mst_mixer/metrics/meteor_tables.h"

namespace quintet::mst_mixer {

// Meteor's own normalisation, which follows PTB tokenisation in the scorers.
std::vector<Attempt> NormalizeForMeteor(std::span<const Attempt> attempts);

// Of normalised attempts. `all` pools the counts of each one's best reference.
// A sentence's words after the first kMostWords are ignored.
CorpusScore Meteor(std::span<const Attempt> attempts,
                   const MeteorTables& tables);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_H_
