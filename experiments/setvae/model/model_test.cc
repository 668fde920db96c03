#include <torch/torch.h>

#include "data/formats/safetensors.h"
#include "data/testing/status_and_files.h"
#include "experiments/setvae/model/setvae.h"
#include "kernels/testing/harness.h"
#include "lib/config/text.h"

namespace quintet::setvae {
namespace {

using kernels::RelativeError;

ModelConfig Model(const std::string& text) {
  ModelConfig config;
  EXPECT_EQ(ParseConfig(text, "test", config), absl::OkStatus());
  return config;
}

int64_t Parameters(const ModelConfig& config) {
  int64_t count = 0;
  for (const at::Tensor& parameter : SetVae(config).parameters())
    count += parameter.numel();
  return count;
}

TEST(SetVae, HasThePublishedParameterCounts) {
  EXPECT_EQ(
      Parameters(Model("z_scales: [1, 1, 2, 4, 8, 16, 32] train_gmm: true")),
      751751);
  EXPECT_EQ(Parameters(Model("z_scales: [2, 4, 8, 16, 32] input_dim: 2")),
            538914);
}

TEST(SetVae, StartsAFixedMixtureWhereTheOriginalDoes) {
  const NamedTensors file =
      ParseFile("experiments/setvae/testdata/parity/train_shapenet.safetensors",
                ParseSafetensors)
          .value()
          .tensors;
  const std::map recorded(file.begin(), file.end());
  const auto buffers = InitialSet(Model("fixed_gmm: true")).named_buffers();
  for (const std::string name : {"mu", "sig"})
    EXPECT_LT(
        RelativeError(buffers[name], recorded.at("state.init_set." + name)),
        1e-6)
        << name;
}

TEST(SetVae, ASetsResultDoesNotDependOnItsBatch) {
  at::manual_seed(0);
  // Dropout is on, the second set exceeds both padded sizes, and 4-wide data is
  // not squashed.
  const SetVae model(
      Model("z_scales: [2, 3] input_dim: 4 max_outputs: 50 dropout_p: 0.2 "
            "enc_in_layers: 1 i_net_layers: 1"));
  const auto run = [&](const at::Tensor& points,
                       const std::vector<int64_t>& sizes,
                       const std::vector<int64_t>& keys) {
    const PackedSets sets = PackedSets::FromSizes(sizes);
    Noise noise(at::tensor(keys));
    return model.Decode(sets, {model.Encode(points, sets, 60, noise)}, noise)
        .points;
  };
  const at::Tensor points = at::randn({100, 4});
  const at::Tensor alone = run(points.slice(0, 9), {91}, {5});
  EXPECT_LT(RelativeError(run(points, {9, 91}, {4, 5}).slice(0, 9), alone),
            1e-5);
  EXPECT_GT(RelativeError(run(points.slice(0, 9), {91}, {6}), alone), 0.1);
  EXPECT_LT(alone.min().item<float>(), 0);
}

TEST(RowBatchNorm, TracksBiasedStatisticsFromTheFirstBatch) {
  RowBatchNorm norm(1);
  norm.Forward(at::tensor({1.0f, 3.0f}).view({2, 1}));
  norm.Forward(at::tensor({8.0f, 16.0f}).view({2, 1}));
  norm.eval();
  // The mean is 0.9 * 2 + 0.1 * 12, and the variance 0.9 * 1 + 0.1 * 16.
  EXPECT_NEAR(norm.Forward(at::full({1, 1}, 8.0)).item<float>(),
              5 / std::sqrt(2.5), 1e-4);
}

}  // namespace
}  // namespace quintet::setvae
