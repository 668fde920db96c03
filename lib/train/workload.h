// What an experiment gives the step benchmark.

#ifndef QUINTET_LIB_TRAIN_WORKLOAD_H_
#define QUINTET_LIB_TRAIN_WORKLOAD_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lib/train/experiment.h"

namespace quintet {

struct Workload {
  const ExperimentDefinition* definition = nullptr;
  // Those that benchmarks/originals/NAME.py also runs; the first is the
  // default.
  std::vector<std::string> recipes;
  // Turns a recipe into the size "small". The size "paper" is the recipe
  // itself.
  std::function<void(Config&)> shrink;
  // One batch of random data, in the driver's shapes.
  std::function<std::unique_ptr<Dataset>(const Config&)> data;
  // One call of inference, for a batch like that.
  std::function<void(Experiment&, const Config&, const Dataset&)> infer;
  // Optional: what the size "paper" changes in a recipe.
  std::function<void(Config&)> prepare;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_WORKLOAD_H_
