#include "lib/testing/toy/workload.h"

#include "lib/testing/toy/experiment.h"

namespace quintet::toy {

Workload BenchmarkWorkload() {
  return {.definition = &Definition(),
          .recipes = {"demo"},
          .shrink = [](Config&) {},
          .data =
              [](const Config& config) {
                return Definition()
                    .create(config, {})
                    .value()
                    ->OpenTrainingData()
                    .value();
              },
          .infer =
              [](Experiment& experiment, const Config&, const Dataset& data) {
                experiment.Draw(data).IgnoreError();
              }};
}

}  // namespace quintet::toy
