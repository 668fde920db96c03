// How well embeddings [count, width] separate labels, which count from 0.

#ifndef QUINTET_EXPERIMENTS_SETVAE_METRICS_CLUSTERING_H_
#define QUINTET_EXPERIMENTS_SETVAE_METRICS_CLUSTERING_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace quintet::setvae {

// The mean silhouette under Euclidean distance. An item alone in its class has
// 0.
double Silhouette(const at::Tensor& embeddings,
                  const std::vector<int64_t>& labels);

// The best of ten seeded k-means++ runs.
std::vector<int64_t> KMeans(const at::Tensor& embeddings, int64_t clusters);

double AdjustedRandIndex(const std::vector<int64_t>& first,
                         const std::vector<int64_t>& second);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_METRICS_CLUSTERING_H_
