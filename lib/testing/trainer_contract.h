// What the trainer promises for every experiment: exact resume, and the same
// training on any number of ranks and micro-batches. An experiment's test links
// this library and defines ContractSubject().

#ifndef QUINTET_LIB_TESTING_TRAINER_CONTRACT_H_
#define QUINTET_LIB_TESTING_TRAINER_CONTRACT_H_

#include "lib/testing/runs.h"

namespace quintet {

struct Subject {
  // `train`, with a tiny model that has dropout and whatever else is hard.
  Command train;
  // Overrides that turn off its batch statistics.
  Command without_batch_statistics;
  // Endings of metrics that are shares of values under a threshold. Rounding
  // moves them by whole values, so they are compared to within 0.001.
  std::vector<std::string> shares;
  // Relative. Rounding moves a gradient further than its loss where values lie
  // at a kink, as of a ReLU or a bilinear sample.
  double grad_norm_tolerance = 2e-4;
};

Subject ContractSubject();

}  // namespace quintet

#endif  // QUINTET_LIB_TESTING_TRAINER_CONTRACT_H_
