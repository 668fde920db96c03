// What a CUDA graph needs of the experiment, checked without a GPU.

#include <ATen/record_function.h>
#include <torch/torch.h>

#include "data/testing/status_and_files.h"
#include "experiments/setvae/data/set_dataset.h"
#include "experiments/setvae/experiment.h"
#include "kernels/testing/harness.h"
#include "lib/config/text.h"

namespace quintet::setvae {
namespace {

std::unique_ptr<Experiment> Model(const std::string& options) {
  at::manual_seed(0);
  SetVaeConfig config;
  EXPECT_EQ(ParseConfig("loss { matcher: ALL } model { z_scales: [2, 3] "
                        "max_inputs: 90 dropout_p: 0.1 " +
                            options + "}",
                        "test", config),
            absl::OkStatus());
  return Definition().create(config, {}).value();
}

Batch Sets(const std::vector<int64_t>& sizes) {
  Batch batch = PackSets(at::randn({std::reduce(sizes.begin(), sizes.end()), 3})
                             .split_with_sizes(sizes));
  batch.samples.resize(sizes.size());
  batch.tensors["keys"] = at::arange(batch.size());
  return batch;
}

// The terms, and the gradient of their sum.
std::pair<at::Tensor, at::Tensor> Step(Experiment& experiment,
                                       const Batch& batch) {
  experiment.model().zero_grad();
  Noise noise(batch.tensors.at("keys"));
  const at::Tensor terms = experiment.Forward(batch, noise, {});
  terms.sum().backward();
  std::vector<at::Tensor> grads;
  for (const at::Tensor& parameter : experiment.model().parameters()) {
    if (parameter.grad().defined()) grads.push_back(parameter.grad().flatten());
  }
  return {terms, at::cat(grads)};
}

TEST(Graphs, PaddingChangesNeitherTermsNorGradients) {
  const std::unique_ptr<Experiment> experiment =
      Model("train_gmm: true enc_in_layers: 1");
  Batch batch = Sets({70, 5, 33});
  const auto [terms, grads] = Step(*experiment, batch);
  experiment->PadForGraph(batch);
  ASSERT_EQ(batch.tensors.at("points").size(0), 128);
  const auto [padded_terms, padded_grads] = Step(*experiment, batch);
  EXPECT_LT(kernels::RelativeError(padded_terms, terms), 1e-5);
  EXPECT_LT(kernels::RelativeError(padded_grads, grads), 1e-4);
}

TEST(Graphs, RaggedBatchesFallIntoFewShapes) {
  std::set<int64_t> shapes;
  for (int64_t rows = 7000; rows < 10000; rows += 37) {
    Batch batch = Sets({rows - 1, 1});
    PadToSizeClass(batch);
    shapes.insert(batch.tensors.at("points").size(0));
  }
  EXPECT_THAT(shapes, testing::ElementsAre(7168, 7680, 8192, 9216, 10240));
}

TEST(Graphs, AStepNeverReadsAValueBackToTheHost) {
  // Only the model's own ops count: a CPU op may read scalars inside itself.
  static int depth;
  static std::set<std::string> ops;
  const auto enter =
      [](const at::RecordFunction& op) -> std::unique_ptr<at::ObserverContext> {
    if (op.operator_name() && depth++ == 0) ops.insert(op.name());
    return nullptr;
  };
  const auto leave = [](const at::RecordFunction& op, at::ObserverContext*) {
    depth -= op.operator_name() ? 1 : 0;
  };
  for (const char* options : {"",
                              "train_gmm: true no_zigzag: true i_net: "
                              "SET_TRANSFORMER i_net_layers: 1",
                              "n_mixtures: 1 d_net: ELEM_MLP use_bn: true "
                              "dec_in_layers: 1 squash: LAST"}) {
    const std::unique_ptr<Experiment> experiment = Model(options);
    const Batch batch = Sets({7, 5});
    const at::CallbackHandle handle =
        at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave));
    Step(*experiment, batch);
    at::removeCallback(handle);
  }
  EXPECT_TRUE(ops.contains("aten::linear"));
  for (const char* waits :
       {"aten::item", "aten::_local_scalar_dense", "aten::nonzero",
        "aten::is_nonzero", "aten::one_hot", "aten::diff"}) {
    EXPECT_FALSE(ops.contains(waits)) << waits;
  }
}

}  // namespace
}  // namespace quintet::setvae
