#include <torch/torch.h>

#include "experiments/mime/model/sampler.h"
#include "kernels/testing/harness.h"

namespace quintet::mime {
namespace {

using kernels::RelativeError;

constexpr int kTypes = 3;
constexpr int kEnd = kTypes + 1;

class ModelTest : public testing::Test {
 protected:
  ModelTest() {
    at::manual_seed(0);
    config_.set_n_classes(kTypes + 2);
    config_.set_room_layout_size(16);
    config_.mutable_feature_extractor()->set_width(4);
    config_.set_n_layers(2);
    config_.set_n_heads(2);
    config_.set_query_dimensions(8);
    config_.set_value_dimensions(8);
    config_.set_feed_forward_dimensions(16);
    config_.add_n_mixtures(1);
    room_.floor = Mask(16, 255);
    room_.unwalked = {room_.floor};
  }

  Batch RandomBatch() const {
    const std::vector<Sequence> sequences = {
        {{0, {0.5, -1}}, {6, {0, 1}, true}}, {}, {{2, {0.1}}}};
    Batch batch = {PackSequences(sequences, LabelCount(config_))};
    const int side = config_.room_layout_size();
    batch.tensors.insert({{"masks", at::rand({3, 2, side, side})},
                          {"target_labels", at::eye(3, LabelCount(config_))},
                          {"target_boxes", at::rand({3, kBoxFields})},
                          {"keys", at::arange(3)}});
    return batch;
  }

  static at::Tensor Losses(const Network& network, const Batch& batch) {
    const Noise noise(batch.tensors.at("keys"));
    return network.Predict(batch.tensors, &noise).losses;
  }

  // A network that always draws this box, and prefers this label.
  std::shared_ptr<Network> Drawing(int label, const Box& box) const {
    auto network = std::make_shared<Network>(config_);
    const at::NoGradGuard no_gradients;
    const auto parameters = network->heads().named_parameters();
    for (const at::Tensor& parameter : parameters.values()) parameter.zero_();
    parameters["class_layer.bias"][label] = 50;
    int field = 0;
    for (const std::string head :
         {"centroid_layer_x", "centroid_layer_y", "centroid_layer_z",
          "size_layer_x", "size_layer_y", "size_layer_z", "angle_layer"}) {
      parameters[head + ".4.bias"].copy_(
          at::tensor({0.0f, statistics_.Scale(box)[field++], -50.0f}));
    }
    return network;
  }

  LayoutSampler::State AfterOneStep(const Box& box,
                                    const Layout& placed = {}) const {
    const at::NoGradGuard no_gradients;
    const auto network = Drawing(0, box);
    const Job job = {.room = &room_, .placed = placed};
    LayoutSampler sampler(*network, statistics_, sampling_, {&job, 1},
                          at::zeros({1, 64}));
    sampler.Step({0}, at::full({1, LayoutSampler::kDrawsPerStep}, 0.5));
    return sampler.state(0);
  }

  std::vector<Layout> Sample(const Network& network,
                             const std::vector<Job>& jobs) const {
    const at::NoGradGuard no_gradients;
    return Furnish(network, statistics_, sampling_, jobs);
  }

  ModelConfig config_;
  SamplingConfig sampling_;
  Statistics statistics_ = {
      {"a", "b", "c"}, {-3, 0, -3, 0, 0, 0, -M_PI}, {3, 3, 3, 2, 2, 2, M_PI}};
  Room room_;
};

TEST_F(ModelTest, PaddingForAGraphChangesNoLossOrGradient) {
  const Network network(config_);
  Batch batch = RandomBatch();
  const at::Tensor query = network.named_parameters()["empty_token_embedding"];
  const at::Tensor plain = Losses(network, batch);
  PadToSizeClass(batch);
  const at::Tensor padded = Losses(network, batch);
  EXPECT_EQ(batch.tensors["order"].numel(), 32);
  EXPECT_LT(RelativeError(padded, plain), 1e-6);
  EXPECT_LT(RelativeError(torch::autograd::grad({padded.sum()}, {query})[0],
                          torch::autograd::grad({plain.sum()}, {query})[0]),
            1e-5);
}

TEST_F(ModelTest, HeadsOfTwoWidthsAttendAsDefined) {
  config_.set_n_layers(1);
  for (const int key_width : {3, 11}) {
    config_.set_query_dimensions(key_width);
    const Transformer transformer(config_);
    const auto weights = transformer.named_parameters();
    const auto linear = [&](const std::string& name, const at::Tensor& x) {
      return at::linear(x, weights["layers.0." + name + ".weight"],
                        weights["layers.0." + name + ".bias"]);
    };
    const at::Tensor x = at::randn({5, 16});
    const auto heads = [&](const std::string& name) {
      return linear("attention." + name + "_projection", x)
          .view({5, 2, -1})
          .transpose(0, 1);
    };
    const at::Tensor mixed = at::scaled_dot_product_attention(
        heads("query"), heads("key"), heads("value"));
    const at::Tensor y =
        at::layer_norm(x + linear("attention.out_projection",
                                  mixed.transpose(0, 1).flatten(1)),
                       {16});
    const at::Tensor want = at::layer_norm(
        y + linear("linear2", at::gelu(linear("linear1", y))), {16});
    EXPECT_LT(
        RelativeError(
            transformer.Encode(x, kernels::PackedSets::Uniform(1, 5), nullptr)
                .first_query[0],
            want[1]),
        1e-5);
  }
}

TEST_F(ModelTest, ABoxServesTheHumanThatItCovers) {
  room_.humans = {{1, {-2, 0.5, 0, 0.3, 0.3, 0.3, 0}},
                  {2, {2, 0.5, 0, 0.3, 0.3, 0.3, 0}}};
  const Box on_second = {2, 0.5, 0, 0.5, 0.5, 0.5, 0};
  EXPECT_EQ(AfterOneStep(on_second).waiting.at(0).kind, 1);
  const LayoutSampler::State grazing =
      AfterOneStep({2.7, 0.5, 0, 0.5, 0.5, 0.5, 0});
  EXPECT_EQ(grazing.layout.size(), 0);
  const LayoutSampler::State overhead =
      AfterOneStep({2, 2.5, 0, 0.5, 0.2, 0.5, 0});
  EXPECT_EQ(overhead.layout.size(), 1);
  EXPECT_EQ(overhead.waiting.size(), 2);
  EXPECT_EQ(AfterOneStep({}, {{1, on_second}}).waiting.size(), 1);
  sampling_.set_protocol(SamplingConfig::RELEASED);
  EXPECT_EQ(AfterOneStep(on_second).waiting.at(0).kind, 2);
}

TEST_F(ModelTest, AnImmediateEndLeavesWhatWasPlacedAndWanted) {
  const std::vector<Layout> layouts = Sample(
      *Drawing(kEnd, {}),
      {{&room_}, {.room = &room_, .placed = {{1}}, .first_labels = {2, 0}}});
  EXPECT_TRUE(layouts[0].empty());
  ASSERT_EQ(layouts[1].size(), 3);
  EXPECT_EQ(layouts[1][1].label, 2);
}

TEST_F(ModelTest, OnlyFurnitureIsDrawnAndTheBatchSizeChangesNothing) {
  room_.humans = {{0, {1, 1, 1, 0.05, 0.05, 0.05, 0}}};
  const Network network(config_);
  network.heads().named_parameters()["class_layer.bias"].detach().slice(
      0, kEnd + 1) += 30;
  std::vector<Job> jobs;
  for (uint64_t key = 0; key < 9; ++key) jobs.push_back({&room_, 0, key});
  const std::vector<Layout> together = Sample(network, jobs);
  sampling_.set_batch_size(2);
  const std::vector<Layout> apart = Sample(network, jobs);
  size_t pieces = 0;
  for (size_t job = 0; job < jobs.size(); ++job) {
    ASSERT_EQ(apart[job].size(), together[job].size());
    for (size_t i = 0; i < apart[job].size(); ++i, ++pieces) {
      EXPECT_EQ(apart[job][i].label, together[job][i].label);
      EXPECT_NEAR(apart[job][i].box[kX], together[job][i].box[kX], 1e-4);
    }
  }
  EXPECT_GT(pieces, jobs.size());
}

}  // namespace
}  // namespace quintet::mime
