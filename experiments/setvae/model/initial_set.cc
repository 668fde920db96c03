#include "experiments/setvae/model/initial_set.h"

#include <torch/torch.h>

#include <cmath>
#include <numbers>

namespace quintet::setvae {
namespace {

using std::numbers::pi;

int64_t NextPrime(int64_t number) {
  for (++number;; ++number) {
    int64_t divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (divisor * divisor > number) return number;
  }
}

// The integral of sin^power from 0 to `angle`, by the reduction formula.
double SinePowerIntegral(double angle, int64_t power) {
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  const bool even = power % 2 == 0;
  double integral = even ? angle : 1 - cosine;
  double sine_power = even ? sine : sine * sine;
  for (int64_t reached = even ? 2 : 3; reached <= power;
       reached += 2, sine_power *= sine * sine) {
    integral =
        (static_cast<double>(reached - 1) * integral - cosine * sine_power) /
        static_cast<double>(reached);
  }
  return integral;
}

// The angle in [0, pi] at that quantile of the density sin^power. The tails are
// so flat that the original's stopping rule is part of the answer.
double AngleAtQuantile(double quantile, int64_t power) {
  const double whole = SinePowerIntegral(pi, power);
  double angle = pi / 2;
  for (int halvings = 2; halvings < 64; ++halvings) {
    const double excess = SinePowerIntegral(angle, power) / whole - quantile;
    if (std::abs(excess) <= 1e-10) break;
    angle -= std::copysign(std::ldexp(pi, -halvings), excess);
  }
  return angle;
}

}  // namespace

at::Tensor SphereLattice(int64_t points, int64_t width) {
  const at::Tensor lattice = at::empty({points, width}, at::kDouble);
  for (int64_t index = 0; index < points; ++index) {
    double* point = lattice.data_ptr<double>() + index * width;
    const auto k = static_cast<double>(index);
    point[0] = std::sin(2 * pi * k / static_cast<double>(points));
    point[1] = std::cos(2 * pi * k / static_cast<double>(points));
    for (int64_t axis = 2, prime = 2; axis < width;
         ++axis, prime = NextPrime(prime)) {
      const double angle =
          AngleAtQuantile(std::fmod(k * std::sqrt(prime), 1), axis - 1);
      for (int64_t earlier = 0; earlier < axis; ++earlier)
        point[earlier] *= std::sin(angle);
      point[axis] = std::cos(angle);
    }
  }
  return lattice.to(at::kFloat);
}

InitialSet::InitialSet(const ModelConfig& config)
    : trained_(config.train_gmm()) {
  const int64_t count = config.n_mixtures();
  const int64_t width = config.init_dim();
  const auto add = [&](const char* name, const at::Tensor& value) {
    return trained_ ? register_parameter(name, value)
                    : register_buffer(name, value);
  };
  if (count == 1) {
    means_ = add("mu", Xavier({1, 1, width}));
    spreads_ = add("logvar", Xavier({1, 1, width}));
  } else {
    logits_ = add("logits", at::ones({count}));
    means_ = add("mu", config.fixed_gmm() ? SphereLattice(count, width)
                                          : at::randn({count, width}));
    spreads_ = add(
        "sig",
        config.fixed_gmm()
            ? at::full({count, width},
                       std::sqrt(width) *
                               at::pdist(means_.detach()).min().item<double>() /
                               10 +
                           0.001)
            : at::randn({count, width}).abs() / std::sqrt(count));
  }
  output_ = register_module("output", nn::Linear(width, config.hidden_dim()));
}

at::Tensor InitialSet::Forward(const PackedSets& sets, Noise& noise) const {
  const at::Tensor normal =
      noise.Rows("init", Noise::Distribution::kNormal, sets, means_.size(-1));
  if (!logits_.defined()) {
    return output_->forward(
        at::addcmul(means_.view(-1), normal, (spreads_.view(-1) / 2).exp()));
  }
  if (!trained_) {
    // The original reads a frozen mixture's logits as probabilities.
    const at::Tensor component = noise.Choices("component", logits_, sets);
    return output_->forward(
        means_.index_select(0, component)
            .addcmul_(spreads_.abs().index_select(0, component), normal));
  }
  // [K, rows], so that the softmax runs along long vectors.
  const at::Tensor scores =
      noise.Rows("gumbel", Noise::Distribution::kGumbel, sets, logits_.numel())
          .t()
          .contiguous() +
      logits_.unsqueeze(1);
  const at::Tensor soft = scores.softmax(0);
  const at::Tensor hard = at::zeros_like(soft).scatter_(
      0, std::get<1>(scores.detach().max(0, /*keepdim=*/true)), 1);
  // One-hot forward, and the softmax's gradient backward.
  const at::Tensor choice = (hard + (soft - soft.detach())).t();
  return output_->forward(
      at::addmm(choice.mm(spreads_) * normal, choice, means_));
}

}  // namespace quintet::setvae
