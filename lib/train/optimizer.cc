#include "lib/train/optimizer.h"

#include <ATen/ATen.h>

#include <map>

namespace quintet {
namespace {

kernels::UpdateOptions OptionsFor(const OptimizerConfig& config) {
  using kernels::UpdateRule;
  const std::map<OptimizerConfig::Kind, UpdateRule> rules = {
      {OptimizerConfig::ADAM, UpdateRule::kAdam},
      {OptimizerConfig::ADAMW, UpdateRule::kAdamW},
      {OptimizerConfig::RADAM, UpdateRule::kRAdam},
      {OptimizerConfig::SGD, UpdateRule::kSgd}};
  return {.rule = rules.at(config.kind()),
          .beta1 = config.kind() == OptimizerConfig::SGD ? config.momentum()
                                                         : config.beta1(),
          .beta2 = config.beta2(),
          .epsilon = config.epsilon(),
          .clip_norm = config.clip_norm(),
          .clip_value = config.clip_value(),
          .skip_norm = config.skip_norm()};
}

}  // namespace

Optimizer::Optimizer(const TrainerConfig& config, const RunLength& length,
                     const FlatParameters& parameters)
    : parameters_(parameters),
      schedule_(config.schedule()),
      length_(length),
      options_(OptionsFor(config.optimizer())),
      state_(parameters.values,
             parameters.grads.narrow(0, 0, parameters.values.numel()),
             parameters.spans, options_.rule) {
  const OptimizerConfig& own = config.optimizer();
  const double scale =
      own.reference_batch_size() > 0
          ? 1.0 * config.batch_size() / own.reference_batch_size()
          : 1;
  for (const OptimizerConfig::Group& group : own.groups()) {
    groups_.push_back(
        {"lr/" + (group.name().empty() ? std::to_string(groups_.size())
                                       : group.name()),
         scale * (group.has_lr() ? group.lr() : own.lr()),
         group.has_weight_decay() ? group.weight_decay() : own.weight_decay()});
  }
  groups_.push_back({"lr", scale * own.lr(), own.weight_decay()});
}

std::vector<Optimizer::Group> Optimizer::Groups(int64_t step) const {
  std::vector<Group> groups = groups_;
  for (Group& group : groups)
    group.rate *= RateFactor(schedule_, length_, step);
  return groups;
}

NamedTensors Optimizer::State() const {
  const bool adaptive = state_.second_moments.defined();
  NamedTensors state;
  for (size_t i = 0; i < parameters_.names.size(); ++i) {
    const std::string& name = parameters_.names[i];
    state.emplace_back((adaptive ? "exp_avg/" : "momentum_buffer/") + name,
                       parameters_.View(state_.first_moments, i));
    if (adaptive)
      state.emplace_back("exp_avg_sq/" + name,
                         parameters_.View(state_.second_moments, i));
    state.emplace_back("step/" + name, state_.steps[static_cast<int64_t>(i)]);
  }
  return state;
}

absl::Status Optimizer::Restore(const NamedTensors& saved) {
  const std::map<std::string, at::Tensor> sources(saved.begin(), saved.end());
  bool any_moment = false;
  for (const auto& [name, tensor] : State()) {
    const auto source = sources.find(name);
    if (source == sources.end()) continue;
    if (source->second.sizes() != tensor.sizes()) {
      return BadInput("optimizer state ", name, ": expected shape ",
                      ShapeText(tensor.sizes()), ", found ",
                      ShapeText(source->second.sizes()));
    }
    tensor.copy_(source->second);
    any_moment |= !name.starts_with("step/");
  }
  if (any_moment) return absl::OkStatus();
  return BadInput(
      "it holds no state for this kind of optimizer; trainer.init_from takes "
      "the weights alone");
}

}  // namespace quintet
