// What op.cc hands to the CPU and CUDA kernels. One team takes one graph.

#ifndef QUINTET_KERNELS_GRAPH_OP_ARGS_H_
#define QUINTET_KERNELS_GRAPH_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/matrix.h"

namespace quintet::kernels {

constexpr float kLeastNorm = 1e-12f;

enum class GraphPass : uint8_t {
  kNearest,
  kCosine,
  kCosineBackward,
  kPropagate,
  kPropagateBackward,
};

struct GraphArgs {
  GraphPass pass = GraphPass::kNearest;
  int graphs = 0;
  int nodes = 0;
  int width = 0;
  // Each holds all graphs.
  float *x = nullptr, *grad_x = nullptr;
  float *adjacency = nullptr, *grad_adjacency = nullptr;
  float *z = nullptr, *grad_z = nullptr;
  const float* present = nullptr;

  const float* weights = nullptr;  // Null for one head of ones.
  float* grad_weights = nullptr;   // [graphs, heads, width], starting as zero
  int heads = 1;
  int graphs_per_group = 1;
  int neighbours = 0;
  int steps = 0;
  float restart = 0;

  // Team i takes graphs i, i + teams and so on, with its own GraphTiles.
  int teams = 0;
  float* scratch = nullptr;
};

// A node lies in each lane.
struct GraphTiles {
  QUINTET_PORTABLE GraphTiles(const GraphArgs& args, float* memory) {
    Arena arena(memory);
    const auto lanes = static_cast<int>(RoundUp(args.nodes, 16));
    const int width = args.pass < GraphPass::kPropagate ? args.width : 0;
    const int grad_width = args.pass == GraphPass::kCosineBackward ? width : 0;
    x = arena.TakeMatrix(width, lanes);
    unit = arena.TakeMatrix(width, lanes);
    grad_x = arena.TakeMatrix(grad_width, lanes);
    grad_unit = arena.TakeMatrix(grad_width, lanes);
    inverse_norms = arena.TakeMatrix(1, lanes);
    squares = arena.TakeMatrix((args.steps + 3) * args.nodes, lanes);
    floats = arena.used();
  }

  Matrix x, unit, grad_x, grad_unit, inverse_norms;
  Matrix squares;  // steps + 3 matrices of [nodes, lanes]
  int64_t floats = 0;
};

struct GraphKernels {
  int (*most_teams)();
  void (*run)(const GraphArgs& args, Stream stream);
};

extern const GraphKernels kCpuGraphKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_GRAPH_OP_ARGS_H_
