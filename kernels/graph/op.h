// The steps of a learnt graph, for many small dense graphs at once.
//
// Graph g has the nodes where present[g] is 1, and 0 in the rows and columns of
// the others. Results are float32, and do not depend on the thread count or on
// the other graphs.

#ifndef QUINTET_KERNELS_GRAPH_OP_H_
#define QUINTET_KERNELS_GRAPH_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

namespace quintet::kernels {

// x [graphs, nodes, width], present [graphs, nodes] -> [graphs, nodes, nodes]
//
// Row i is 1 at its `count` nearest nodes by cosine, itself included. Ties go
// to the earlier node. It has no gradient.
at::Tensor NearestGraph(const at::Tensor& x, const at::Tensor& present,
                        int64_t count);

// relu(mean over heads h of cos(w_h x_i, w_h x_j)). `weights` is [groups,
// heads, width]; each group serves an equal run of graphs.
at::Tensor CosineGraph(const at::Tensor& x, const at::Tensor& present,
                       const at::Tensor& weights);

// Z = H, then `steps` times Z <- (1 - restart) A Z + restart H; gives Z /
// steps. A is [graphs, nodes, nodes] and H [graphs, nodes, width].
at::Tensor Propagate(const at::Tensor& adjacency, const at::Tensor& h,
                     int64_t steps, double restart);

at::Tensor NearestGraphReference(const at::Tensor& x, const at::Tensor& present,
                                 int64_t count);
at::Tensor CosineGraphReference(const at::Tensor& x, const at::Tensor& present,
                                const at::Tensor& weights);
at::Tensor PropagateReference(const at::Tensor& adjacency, const at::Tensor& h,
                              int64_t steps, double restart);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_GRAPH_OP_H_
