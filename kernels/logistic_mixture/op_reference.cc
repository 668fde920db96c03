#include <ATen/ATen.h>

#include "kernels/logistic_mixture/op.h"

namespace quintet::kernels {

at::Tensor LogisticMixtureLossReference(at::TensorList heads,
                                        const at::Tensor& targets,
                                        const MixtureOptions& options) {
  const double half_bin = 1.0 / (options.bins - 1);
  std::vector<at::Tensor> losses;
  for (const at::Tensor& head : heads) {
    const at::Tensor target = targets.narrow(1, std::ssize(losses), 1);
    const std::vector<at::Tensor> parts =
        head.to(targets.scalar_type()).chunk(3, 1);
    const at::Tensor log_scale = parts[2].clamp_min(options.least_log_scale);
    const at::Tensor rate = (-log_scale).exp();
    const at::Tensor middle = rate * (target - parts[1]);
    const at::Tensor lowest = at::log_sigmoid(middle + rate * half_bin);
    const at::Tensor highest = at::log_sigmoid(rate * half_bin - middle);
    const at::Tensor bin =
        lowest + highest +
        (-(rate * (-2 * half_bin)).expm1()).clamp_min(1e-30).log();
    const at::Tensor density = at::log_sigmoid(middle) +
                               at::log_sigmoid(-middle) - log_scale +
                               std::log(2 * half_bin);
    const at::Tensor value = at::where(
        target < -kEndBinEdge, lowest,
        at::where(target > kEndBinEdge, highest,
                  at::where(bin > std::log(kLeastBinMass), bin, density)));
    losses.push_back(-(value + parts[0].log_softmax(1)).logsumexp(1));
  }
  return at::stack(losses);
}

}  // namespace quintet::kernels
