// Distances between sets of points, of any sizes and one width.

#ifndef QUINTET_EXPERIMENTS_SETVAE_METRICS_DISTANCES_H_
#define QUINTET_EXPERIMENTS_SETVAE_METRICS_DISTANCES_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <vector>

namespace quintet::setvae {

using Sets = std::vector<at::Tensor>;

enum class Distance : uint8_t { kChamfer, kApproximateEmd, kExactEmd };

// The name in metrics: "cd", "emd_approx" or "emd_exact".
std::string Name(Distance distance);
std::string Definition(Distance distance);

// The sets and results are on the CPU, and the results are float64. The work is
// done on `device`, but for the exact EMD.

// [count]: first[i] to second[i].
at::Tensor PairedDistances(Distance distance, const Sets& first,
                           const Sets& second, at::Device device);

// [first, second]. The order matters to the approximate EMD.
at::Tensor AllPairs(Distance distance, const Sets& first, const Sets& second,
                    at::Device device);

// Within one group, at half the cost where the distance is symmetric. The
// diagonal is not computed.
at::Tensor AllPairs(Distance distance, const Sets& sets, at::Device device);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_METRICS_DISTANCES_H_
