#include "experiments/setvae/metrics/distances.h"

#include <ATen/Parallel.h>
#include <torch/torch.h>

#include <atomic>

#include "experiments/setvae/metrics/transport.h"
#include "kernels/chamfer_pairs/op.h"
#include "kernels/matching/op.h"

namespace quintet::setvae {
namespace {

using kernels::PackedSets;

struct Packed {
  Packed(at::TensorList list, at::Device device)
      : points(at::cat(list).to(device)) {
    for (const at::Tensor& set : list) sizes.push_back(set.size(0));
    sets = PackedSets::FromSizes(sizes, device);
  }

  at::Tensor points;
  std::vector<int64_t> sizes;
  PackedSets sets;
};

at::Tensor ApproximateEmds(const Sets& first, const Sets& second,
                           const at::TensorAccessor<int64_t, 2>& pairs,
                           at::Device device) {
  // The kernel keeps 40 bytes a point, so pairs go a batch at a time.
  const int64_t most_rows =
      device.is_cpu() ? int64_t{8192} * at::get_num_threads() : 1 << 21;
  std::vector<at::Tensor> results;
  for (int64_t pair = 0; pair < pairs.size(0);) {
    Sets a;
    Sets b;
    std::vector<double> masses;
    for (int64_t rows = 0; pair < pairs.size(0) && rows < most_rows; ++pair) {
      const int64_t n = a.emplace_back(first[pairs[pair][0]]).size(0);
      const int64_t m = b.emplace_back(second[pairs[pair][1]]).size(0);
      masses.push_back(static_cast<double>(std::max(n, m)));
      rows += std::max(n, m);
    }
    const Packed packed_a(a, device);
    const Packed packed_b(b, device);
    results.push_back(kernels::MatchingCost(packed_a.points, packed_a.sets,
                                            packed_b.points, packed_b.sets,
                                            kernels::Masses::kBalanced)
                          .cpu() /
                      at::tensor(masses));
  }
  return at::cat(results);
}

at::Tensor ExactEmds(const Sets& first, const Sets& second,
                     const at::TensorAccessor<int64_t, 2>& pairs) {
  at::Tensor results = at::empty({pairs.size(0)}, at::kDouble);
  // Pairs differ much in cost, so each thread takes the next one.
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, at::get_num_threads(), 1, [&](int64_t, int64_t) {
    for (int64_t pair = next++; pair < pairs.size(0); pair = next++) {
      constexpr int64_t kFromDifferences = 2;
      const at::Tensor costs = at::cdist(
          first[pairs[pair][0]], second[pairs[pair][1]], 2, kFromDifferences);
      results.data_ptr<double>()[pair] = LeastTransportCost(
          {costs.data_ptr<float>(), static_cast<size_t>(costs.numel())},
          costs.size(0));
    }
  });
  return results;
}

// `pairs` is [count, 2]: an index into each group.
at::Tensor Measure(Distance distance, const Sets& first, const Sets& second,
                   const at::Tensor& pairs, at::Device device) {
  if (pairs.size(0) == 0) return at::empty({0}, at::kDouble);
  if (distance == Distance::kExactEmd)
    return ExactEmds(first, second, pairs.accessor<int64_t, 2>());
  if (distance == Distance::kApproximateEmd)
    return ApproximateEmds(first, second, pairs.accessor<int64_t, 2>(), device);
  const Packed a(first, device);
  const Packed b(second, device);
  return kernels::ChamferPairs(a.points, a.sets, b.points, b.sets, pairs)
      .to(at::kCPU, at::kDouble);
}

}  // namespace

std::string Name(Distance distance) {
  if (distance == Distance::kChamfer) return "cd";
  return distance == Distance::kApproximateEmd ? "emd_approx" : "emd_exact";
}

std::string Definition(Distance distance) {
  if (distance == Distance::kChamfer)
    return "Chamfer distance: the two means of squared nearest distances, "
           "added";
  return distance == Distance::kApproximateEmd
             ? "approximate earth mover's distance in nine rounds, as in "
               "SetVAE and PointFlow, per point"
             : "exact earth mover's distance: the mean distance under the "
               "optimal transport";
}

at::Tensor PairedDistances(Distance distance, const Sets& first,
                           const Sets& second, at::Device device) {
  return Measure(distance, first, second,
                 at::arange(std::ssize(first)).unsqueeze(1).expand({-1, 2}),
                 device);
}

at::Tensor AllPairs(Distance distance, const Sets& first, const Sets& second,
                    at::Device device) {
  const at::Tensor pairs = at::cartesian_prod(
      {at::arange(std::ssize(first)), at::arange(std::ssize(second))});
  return Measure(distance, first, second, pairs, device)
      .view({std::ssize(first), -1});
}

at::Tensor AllPairs(Distance distance, const Sets& sets, at::Device device) {
  const int64_t count = std::ssize(sets);
  const at::Tensor pairs = at::triu_indices(count, count, 1);
  const at::Tensor above = Measure(distance, sets, sets, pairs.t(), device);
  const at::Tensor below =
      distance == Distance::kApproximateEmd
          ? Measure(distance, sets, sets, pairs.flip(0).t(), device)
          : above;
  return at::zeros({count, count}, at::kDouble)
      .index_put_({pairs[0], pairs[1]}, above)
      .index_put_({pairs[1], pairs[0]}, below);
}

}  // namespace quintet::setvae
