#ifndef QUINTET_EXPERIMENTS_SETVAE_METRICS_TRANSPORT_H_
#define QUINTET_EXPERIMENTS_SETVAE_METRICS_TRANSPORT_H_

#include <cstdint>
#include <span>

namespace quintet::setvae {

// The least cost of moving one unit of mass, spread evenly over the rows of a
// row-major cost matrix, to its columns, evenly. For a square matrix it is the
// mean cost of the optimal assignment. Time is cubic at worst. A cost that is
// not finite gives NaN.
double LeastTransportCost(std::span<const float> costs, int64_t rows);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_METRICS_TRANSPORT_H_
