#include "experiments/setvae/model/setvae.h"

#include <torch/torch.h>

#include "absl/strings/str_cat.h"

namespace quintet::setvae {
namespace {

// The means and clamped log variances in [..., 2 Z].
std::pair<at::Tensor, at::Tensor> Gaussian(const at::Tensor& parameters) {
  const std::vector<at::Tensor> halves = parameters.to(at::kFloat).chunk(2, -1);
  return {halves[0], halves[1].clamp(-4, 3)};
}

}  // namespace

class DecoderLevel : public InducedBlock {
 public:
  DecoderLevel(const ModelConfig& config, int level)
      : InducedBlock(config, absl::StrCat("decoder.", level),
                     config.z_scales(level), config.slot_att()),
        noise_name_(absl::StrCat("z.", level)) {
    const int64_t latents = config.z_scales(level);
    const auto network = [&](const char* name) {
      return register_module(
          name,
          std::make_shared<LatentNetwork>(
              config, absl::StrCat("decoder.", level, ".", name), latents));
    };
    if (level == 0) {
      fixed_prior_ = register_parameter(
          "prior", Xavier({1, latents, int64_t{2} * config.z_dim()}));
    } else {
      prior_ = network("prior");
    }
    posterior_ = network("posterior");
    widen_ =
        register_module("fc", nn::Linear(config.z_dim(), config.hidden_dim()));
  }

  // Adds this level's latents to `out`. `summary` is undefined at the top
  // level, and `feature` when sampling.
  void DrawLatents(const at::Tensor& summary, const at::Tensor& feature,
                   Noise& noise, SetVae::Decoded& out) const {
    out.priors.push_back(
        prior_ != nullptr
            ? prior_->Forward(summary, noise)
            : fixed_prior_.expand({noise.samples().count(), -1, -1}));
    auto [mean, log_variance] = Gaussian(out.priors.back());
    if (feature.defined()) {
      out.posteriors.push_back(posterior_->Forward(
          summary.defined() ? feature + summary : feature, noise));
      const auto [shift, widening] = Gaussian(out.posteriors.back());
      out.kls.push_back(
          (shift.square() / log_variance.exp() + widening.expm1() - widening)
              .sum({1, 2}) /
          2);
      mean = mean + shift;
      log_variance = log_variance + widening;
    }
    out.latents.push_back(at::addcmul(
        mean, (log_variance / 2).exp(),
        noise.Dense(noise_name_, Noise::Distribution::kNormal, mean.sizes())));
  }

  kernels::Broadcast BroadcastLatents(const at::Tensor& latents,
                                      const PackedSets& sets,
                                      Noise& noise) const {
    return Broadcast(widen_->forward(latents), sets, noise);
  }

 private:
  std::string noise_name_;
  at::Tensor fixed_prior_;
  std::shared_ptr<LatentNetwork> prior_, posterior_;
  nn::Linear widen_ = nullptr;
};

SetVae::SetVae(const ModelConfig& config)
    : config_(config),
      input_(register_module(
          "input", nn::Linear(config.input_dim(), config.hidden_dim()))),
      initial_set_(
          register_module("init_set", std::make_shared<InitialSet>(config))) {
  const auto network = [&](const char* name, int layers) {
    return register_module(name,
                           std::make_shared<RowNetwork>(config, name, layers));
  };
  pre_encoder_ = network("pre_encoder", config.enc_in_layers());
  pre_decoder_ = network("pre_decoder", config.dec_in_layers());
  post_decoder_ = network("post_decoder", config.dec_out_layers());
  const auto encoder = register_module("encoder", torch::nn::ModuleList());
  const auto decoder = register_module("decoder", torch::nn::ModuleList());
  const int levels = config.z_scales_size();
  for (int level = 0; level < levels; ++level) {
    encoder->push_back(encoder_.emplace_back(std::make_shared<InducedBlock>(
        config, absl::StrCat("encoder.", level),
        config.z_scales(levels - 1 - level), config.slot_att())));
    decoder->push_back(
        decoder_.emplace_back(std::make_shared<DecoderLevel>(config, level)));
  }
  output_ = register_module(
      "output", nn::Linear(config.hidden_dim(), config.input_dim()));
}

Levels SetVae::Encode(const at::Tensor& points, const PackedSets& input_sets,
                      int64_t padded_size, Noise& noise) const {
  PackedSets sets = input_sets;
  at::Tensor rows = pre_encoder_->Forward(input_->forward(points), sets, noise);
  Levels features;
  for (size_t level = 0; level < encoder_.size(); ++level) {
    std::optional<kernels::Broadcast> broadcast;
    if (level > 0 && config_.no_zigzag()) {
      rows = features.back().flatten(0, 1);
      padded_size = features.back().size(1);
      sets = PackedSets::Uniform(sets.count(), padded_size, rows.device());
    } else if (level > 0) {
      broadcast = encoder_[level - 1]->Broadcast(features.back(), sets, noise);
    }
    const kernels::LevelOutput output =
        kernels::InducedLevel(rows, sets, config_.num_heads(), broadcast,
                              encoder_[level]->Pool(padded_size, noise));
    rows = output.rows;
    features.push_back(output.pooled);
  }
  std::ranges::reverse(features);
  return features;
}

SetVae::Decoded SetVae::Decode(const PackedSets& sets, const Guide& guide,
                               Noise& noise) const {
  Decoded out;
  kernels::LevelOutput state = {
      pre_decoder_->Forward(initial_set_->Forward(sets, noise), sets, noise),
      {}};
  const bool draws = guide.latents.empty();
  for (size_t level = 0; level < decoder_.size(); ++level) {
    if (guide.keep_rows) out.rows.push_back(state.rows);
    if (draws) {
      decoder_[level]->DrawLatents(
          state.pooled,
          guide.features.empty() ? at::Tensor() : guide.features[level], noise,
          out);
    } else {
      out.latents.push_back(guide.latents[level]);
    }
    // A summary serves only to draw the next level's latents.
    std::optional<kernels::Pool> pool;
    if (draws && level + 1 < decoder_.size())
      pool = decoder_[level + 1]->Pool(config_.max_outputs(), noise);
    state = kernels::InducedLevel(
        state.rows, sets, config_.num_heads(),
        decoder_[level]->BroadcastLatents(out.latents.back(), sets, noise),
        pool);
  }
  out.points =
      Squash(output_->forward(post_decoder_->Forward(state.rows, sets, noise))
                 .to(at::kFloat));
  return out;
}

std::pair<at::Tensor, at::Tensor> SetVae::Attention(const Decoded& decoded,
                                                    const PackedSets& sets,
                                                    size_t level,
                                                    Noise& noise) const {
  const at::Tensor& rows = decoded.rows.at(level);
  const DecoderLevel& block = *decoder_[level];
  return {kernels::PoolAttention(rows, sets, config_.num_heads(),
                                 block.Pool(config_.max_outputs(), noise)),
          kernels::BroadcastAttention(
              rows, sets, config_.num_heads(),
              block.BroadcastLatents(decoded.latents[level], sets, noise))};
}

at::Tensor SetVae::Squash(const at::Tensor& points) const {
  // (tanh(x) + 1) / 2
  const auto squash = [](const at::Tensor& x) { return (x * 2).sigmoid(); };
  if (config_.squash() == ModelConfig::NONE) return points;
  if (config_.squash() == ModelConfig::ALL) return squash(points);
  return at::cat({points.slice(1, 0, -1), squash(points.slice(1, -1))}, 1);
}

}  // namespace quintet::setvae
