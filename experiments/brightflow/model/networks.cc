#include "experiments/brightflow/model/networks.h"

#include <torch/torch.h>

#include "kernels/convex_upsample/op.h"
#include "kernels/correlation/op.h"

namespace quintet::brightflow {
namespace {

at::Tensor Normalized(const at::Tensor& images) {
  TORCH_CHECK(images.dim() == 4 && images.size(1) % kSideMultiple == 0 &&
                  images.size(2) % kSideMultiple == 0,
              "FlowNet: expected [n, height, width, 3] with padded sides, got ",
              images.sizes());
  return images.to(at::kFloat, /*non_blocking=*/false, /*copy=*/true)
      .mul_(2.0 / 255)
      .sub_(1);
}

int64_t CorrectorInputs(ModelConfig::Corrector kind) {
  return kind == ModelConfig::FRAMES                 ? 6
         : kind == ModelConfig::WITH_MASK_AND_INSIDE ? 8
                                                     : 7;
}

}  // namespace

FlowNet::FlowNet(const ModelConfig& config) : config_(config) {
  using enum nn::Norm::Kind;
  const bool small = config.kind() == ModelConfig::SMALL_RAFT,
             sparse = config.kind() == ModelConfig::SCV;
  const auto update = std::make_shared<UpdateBlock>(config);
  features_ =
      register_module("fnet", std::make_shared<Encoder>(Encoder::Options{
                                  .outputs = small ? 128 : 256,
                                  .small = small,
                                  .quarter = sparse,
                                  .padding = config.pad_mode()}));
  context_ = register_module(
      "cnet", std::make_shared<Encoder>(Encoder::Options{
                  .outputs = update->hidden_width() + update->context_width(),
                  .norm = sparse || config.context_batch_norm() ? kBatch
                          : small                               ? kNone
                                                                : kInstance,
                  .small = small,
                  .quarter = sparse}));
  update_ = register_module("update_block", update);
  if (config.kind() == ModelConfig::GMA)
    attention_ =
        register_module("att", std::make_shared<GlobalAttention>(config));
}

at::Tensor FlowNet::Features(Filters& filters, const at::Tensor& images) const {
  return features_->Forward(filters, Normalized(images));
}

at::Tensor FlowNet::Context(Filters& filters, const at::Tensor& images) const {
  return context_->Forward(filters, Normalized(images));
}

FlowNet::Encoded FlowNet::Encode(Filters& filters,
                                 const at::Tensor& images) const {
  if (config_.kind() != ModelConfig::SCV)
    return {Features(filters, images), Context(filters, images)};
  // SCV's batch norm sees each direction apart.
  const auto context = [&](int direction) {
    return Context(filters, images.slice(0, direction, {}, 2));
  };
  return {Features(filters, images),
          at::stack({context(0), context(1)}, 1).flatten(0, 1)};
}

at::Tensor FlowNet::Refine(Filters& filters, const Encoded& source,
                           const at::Tensor& target_features,
                           bool every_iteration, Trace* trace) const {
  const std::vector<at::Tensor> parts = source.context.split_with_sizes(
      {update_->hidden_width(), update_->context_width()}, 3);
  const at::Tensor context = parts[1].relu();
  UpdateBlock::State state = update_->Start(filters, parts[0].tanh(), context);
  if (attention_ != nullptr) state.attend = attention_->Over(filters, context);
  using Matcher = std::variant<kernels::Correlation, SparseMatches>;
  const Matcher matcher =
      config_.kind() == ModelConfig::SCV
          ? Matcher(SparseMatches(source.features, target_features,
                                  config_.num_k()))
          : Matcher(kernels::Correlation(source.features, target_features,
                                         update_->radius()));
  at::Tensor flow = at::zeros(
      {context.size(0), context.size(1), context.size(2), 2}, context.device());
  std::vector<at::Tensor> flows;
  for (int iteration = 0; iteration < config_.iterations(); ++iteration) {
    flow = flow.detach();
    const at::Tensor matches =
        std::visit([&](const auto& own) { return own.Lookup(flow); }, matcher);
    const at::Tensor change = update_->Step(filters, matches, flow, state);
    flow = flow + change;
    if (trace != nullptr && iteration == 0)
      *trace = {matches, state.hidden, change};
    if (every_iteration || iteration + 1 == config_.iterations())
      flows.insert(flows.begin(), Enlarge(filters, flow, state.hidden));
  }
  return at::stack(flows, 1);
}

at::Tensor FlowNet::Enlarge(Filters& filters, const at::Tensor& flow,
                            const at::Tensor& hidden) const {
  const int64_t factor = config_.kind() == ModelConfig::SCV ? 4 : 8;
  if (update_->upsampling() != nullptr)
    return kernels::ConvexUpsample(
        flow * factor, update_->upsampling()->Forward(filters, hidden));
  const at::Tensor planes = (flow * factor).movedim(3, 1).contiguous();
  const std::array size = {factor * flow.size(1), factor * flow.size(2)};
  return config_.upsampling() == ModelConfig::BICUBIC
             ? at::upsample_bicubic2d(planes, size, /*align_corners=*/true)
             : at::upsample_bilinear2d(planes, size, /*align_corners=*/true);
}

Corrector::Corrector(ModelConfig::Corrector kind)
    : Encoder({.inputs = CorrectorInputs(kind), .outputs = 128}),
      offsets_(register_module("offset_head",
                               std::make_shared<OffsetHead>(128, 256, 3))),
      upsampling_(
          register_module("mask", std::make_shared<UpsamplingHead>(128, 8))) {}

at::Tensor Corrector::Correct(Filters& filters, const at::Tensor& input) const {
  const at::Tensor encoded = Forward(filters, input.movedim(1, 3).contiguous());
  return kernels::ConvexUpsample(offsets_->Forward(filters, encoded).tanh(),
                                 upsampling_->Forward(filters, encoded));
}

BrightFlow::BrightFlow(const ModelConfig& config)
    : flow(register_module("model", std::make_shared<FlowNet>(config))) {
  if (config.corrector() != ModelConfig::NONE)
    corrector = register_module(
        "corrector", std::make_shared<Corrector>(config.corrector()));
}

}  // namespace quintet::brightflow
