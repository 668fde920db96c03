#include "experiments/setvae/workload.h"

#include <torch/torch.h>

#include "experiments/setvae/experiment.h"
#include "experiments/setvae/inference.h"

namespace quintet::setvae {
namespace {

using google::protobuf::DownCastMessage;

// Digits have 70 to 200 points, evenly spread; other sets have 2048.
std::vector<int64_t> Sizes(const SetVaeConfig& config) {
  std::vector<int64_t> sizes(config.trainer().batch_size(), 2048);
  for (int64_t i = 0;
       config.data().kind() == DataConfig::MNIST && i < std::ssize(sizes);
       ++i) {
    sizes[i] = 70 + 131 * (2 * i + 1) / (2 * std::ssize(sizes));
  }
  return sizes;
}

void Shrink(Config& untyped) {
  auto& config = DownCastMessage<SetVaeConfig>(untyped);
  config.mutable_trainer()->set_batch_size(
      config.data().kind() == DataConfig::MNIST ? 32 : 4);
}

std::unique_ptr<Dataset> RandomSets(const Config& untyped) {
  const auto& config = DownCastMessage<SetVaeConfig>(untyped);
  SetCollection collection;
  for (const int64_t size : Sizes(config)) {
    const std::array<int64_t, 2> shape = {size, config.model().input_dim()};
    collection.sets.push_back(
        {absl::StrCat(collection.sets.size()), "",
         shape[1] == 2 ? at::rand(shape) : at::randn(shape)});
  }
  return SetDataset::Create(std::move(collection), {}, {}, /*training=*/true)
      .value();
}

void Sample(Experiment& experiment, const Config& untyped,
            const Dataset& data) {
  const Inference inference(dynamic_cast<const SetVae&>(experiment.model()), 0,
                            0);
  inference.Generate(Sizes(DownCastMessage<SetVaeConfig>(untyped)),
                     inference.Keys("sample", data.size()));
}

}  // namespace

Workload BenchmarkWorkload() {
  return {&Definition(), {"shapenet", "mnist"}, &Shrink, &RandomSets, &Sample};
}

}  // namespace quintet::setvae
