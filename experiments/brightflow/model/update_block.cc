#include "experiments/brightflow/model/update_block.h"

#include <torch/torch.h>

#include "kernels/correlation/op.h"

namespace quintet::brightflow {

using kernels::ConvFilter;

UpsamplingHead::UpsamplingHead(int64_t inputs, int64_t factor)
    : hidden_(AddConv(*this, "0", inputs, 256, 3)),
      out_(AddConv(*this, "2", 256, 9 * factor * factor, 1)) {}

at::Tensor UpsamplingHead::Forward(Filters& filters,
                                   const at::Tensor& x) const {
  return filters.Get(out_, [&] {
    return ConvFilter(out_->weight / 4, out_->bias / 4);
  })(filters[hidden_](x, /*relu=*/true));
}

UpdateBlock::UpdateBlock(const ModelConfig& config)
    : is_sparse_(config.kind() == ModelConfig::SCV) {
  const bool small = config.kind() == ModelConfig::SMALL_RAFT,
             global = config.kind() == ModelConfig::GMA;
  hidden_width_ = small ? 96 : 128;
  context_width_ = small ? 64 : 128;
  radius_ = small ? 3 : 4;
  const int64_t side = 2 * radius_ + 1, flow_width = small ? 64 : 128,
                motion_width = small ? 82 : 128;

  torch::nn::Module& encoder = nn::AddFolder(*this, "encoder");
  matches_in_ =
      AddConv(encoder, "convc1",
              is_sparse_ ? SparseMatches::kChannels
                         : kernels::Correlation::kLevels * side * side,
              small ? 96 : 256, 1);
  if (!small) matches_out_ = AddConv(encoder, "convc2", 256, 192, 3);
  flow_in_ = AddConv(encoder, "convf1", 2, flow_width, 7);
  flow_out_ = AddConv(encoder, "convf2", flow_width, flow_width / 2, 3);
  motion_ = AddConv(encoder, "conv", 2 * flow_width, motion_width - 2, 3);

  torch::nn::Module& gru = nn::AddFolder(*this, "gru");
  const auto add_gru = [&](const std::string& suffix, int64_t height,
                           int64_t width) {
    const auto gate = [&](const char* name) {
      return AddConv(
          gru, name + suffix,
          hidden_width_ + context_width_ + (global ? 2 : 1) * motion_width,
          hidden_width_, height, width);
    };
    grus_.push_back({gate("convz"), gate("convr"), gate("convq")});
  };
  if (small) {
    add_gru("", 3, 3);
  } else {
    add_gru("1", 1, 5);
    add_gru("2", 5, 1);
  }

  flow_head_ = register_module(
      "flow_head",
      std::make_shared<OffsetHead>(hidden_width_, 2 * flow_width, 2));
  if (!small && config.upsampling() == ModelConfig::CONVEX)
    upsampling_ = register_module(
        "mask",
        std::make_shared<UpsamplingHead>(hidden_width_, is_sparse_ ? 4 : 8));
  if (!global) return;
  torch::nn::Module& aggregator = nn::AddFolder(*this, "aggregator");
  const int64_t attended = config.num_heads() * GlobalAttention::kWidth;
  global_share_ = aggregator.register_parameter("gamma", at::zeros({1}));
  to_values_ = aggregator.register_module(
      "to_v", std::make_shared<nn::ConvWeights>(
                  std::vector<int64_t>{attended, motion_width, 1, 1}));
  if (attended != motion_width)
    project_ = aggregator.register_module(
        "project", std::make_shared<nn::ConvWeights>(
                       std::vector<int64_t>{motion_width, attended, 1, 1}));
}

// A gate's inputs are the hidden state, the context and the motion. A GRU has
// three filters, kept under its gates' names: the context's, for all gates; and
// for the other inputs, that of the update and reset, and the candidate's.

UpdateBlock::State UpdateBlock::Start(Filters& filters,
                                      const at::Tensor& hidden,
                                      const at::Tensor& context) const {
  State state = {hidden};
  for (const Gru& gru : grus_) {
    const auto part = [&](const Conv& gate) {
      return gate->weight.narrow(1, hidden_width_, context_width_);
    };
    const ConvFilter& filter = filters.Get(gru.update, [&] {
      return ConvFilter(
          at::cat({part(gru.update), part(gru.reset), part(gru.candidate)}),
          at::cat({gru.update->bias, gru.reset->bias, gru.candidate->bias}),
          {.outputs = std::vector(3, hidden_width_)});
    });
    state.fixed.push_back(filter.Apply({context}));
  }
  return state;
}

std::vector<at::Tensor> UpdateBlock::Motion(Filters& filters,
                                            const at::Tensor& matches,
                                            const at::Tensor& flow,
                                            const Attend& attend) const {
  const ConvFilter& first = filters.Get(matches_in_, [&] {
    // The dense lookup goes by rows, and RAFT's weights by columns.
    const int64_t side = 2 * radius_ + 1;
    const at::Tensor& weight = matches_in_->weight;
    return ConvFilter(is_sparse_ ? weight
                                 : weight.view({weight.size(0), -1, side, side})
                                       .mT()
                                       .reshape_as(weight),
                      matches_in_->bias);
  });
  at::Tensor matched = first(matches, /*relu=*/true);
  if (matches_out_ != nullptr)
    matched = filters[matches_out_](matched, /*relu=*/true);
  const at::Tensor moved =
      filters[flow_out_](filters[flow_in_](flow, /*relu=*/true), /*relu=*/true);
  const ConvFilter& both = filters.Get(motion_, [&] {
    return ConvFilter(motion_->weight, motion_->bias,
                      {.inputs = {matched.size(3), moved.size(3)}});
  });
  const at::Tensor motion =
      at::cat({both.Apply({matched, moved}, /*relu=*/true)[0], flow}, 3);
  if (to_values_ == nullptr) return {motion};
  const at::Tensor attended = attend(filters[to_values_](motion));
  return {motion, at::addcmul(motion, global_share_,
                              project_ != nullptr ? filters[project_](attended)
                                                  : attended)};
}

at::Tensor UpdateBlock::Step(Filters& filters, const at::Tensor& matches,
                             const at::Tensor& flow, State& state) const {
  std::vector<at::Tensor> inputs = Motion(filters, matches, flow, state.attend);
  inputs.insert(inputs.begin(), state.hidden);
  const auto without_context = [&](const std::vector<Conv>& gates) {
    ConvFilter::Options options = {
        .outputs = std::vector(gates.size(), hidden_width_)};
    for (const at::Tensor& input : inputs)
      options.inputs.push_back(input.size(3));
    std::vector<at::Tensor> weights;
    for (const Conv& gate : gates)
      weights.push_back(
          at::cat({gate->weight.slice(1, 0, hidden_width_),
                   gate->weight.slice(1, hidden_width_ + context_width_)},
                  1));
    return ConvFilter(at::cat(weights), {}, options);
  };
  for (size_t i = 0; i < grus_.size(); ++i) {
    const Gru& gru = grus_[i];
    const std::vector<at::Tensor>& fixed = state.fixed[i];
    const std::vector<at::Tensor> gates =
        filters
            .Get(gru.reset,
                 [&] { return without_context({gru.update, gru.reset}); })
            .Apply(inputs);
    const auto reset = [hidden = state.hidden,
                        gate = kernels::GateInput{gates[1], fixed[1]}] {
      return kernels::GruReset(hidden, gate);
    };
    inputs[0] = reset();
    const at::Tensor candidate =
        filters
            .Get(gru.candidate,
                 [&] { return without_context({gru.candidate}); })
            .Apply(inputs, /*relu=*/false, reset)[0];
    inputs[0] = state.hidden = kernels::GruUpdate(
        state.hidden, {gates[0], fixed[0]}, {candidate, fixed[2]});
  }
  return flow_head_->Forward(filters, state.hidden);
}

}  // namespace quintet::brightflow
