// How well generated sets match reference sets, as PointFlow defined it.

#ifndef QUINTET_EXPERIMENTS_SETVAE_METRICS_GENERATION_H_
#define QUINTET_EXPERIMENTS_SETVAE_METRICS_GENERATION_H_

#include "experiments/setvae/metrics/distances.h"

namespace quintet::setvae {

struct GenerationScores {
  double
      mmd;  // The mean over references of the distance to the nearest sample,
  double mmd_sample;  // and the reverse.
  double coverage;    // The share of references that are some sample's nearest.
  // The share of sets whose nearest other set is of their own group; ideally
  // 0.5.
  double accuracy, reference_accuracy, sample_accuracy;
};

// From the distances [references, samples], and those within each group.
GenerationScores ScoreGeneration(const at::Tensor& across,
                                 const at::Tensor& references,
                                 const at::Tensor& samples);

// How many of all the 3-D points are nearest to each node of a 28^3 grid on
// [-0.5, 0.5]^3, for the nodes within 0.5 of the origin. x varies slowest.
at::Tensor GridCounts(const Sets& sets);

// Between two histograms, in bits.
double JensenShannon(const at::Tensor& first, const at::Tensor& second);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_METRICS_GENERATION_H_
