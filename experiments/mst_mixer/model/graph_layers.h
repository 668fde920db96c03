// The mixer's layers. Each holds one set of weights per *group*, and runs all
// groups at once: every modality is a group of the local networks, and the
// global ones have a single group.
//
// Nodes are [groups * samples, nodes, width], group by group.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_GRAPH_LAYERS_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_GRAPH_LAYERS_H_

#include <memory>
#include <string>
#include <vector>

#include "experiments/mst_mixer/config.pb.h"
#include "experiments/mst_mixer/model/dense.h"

namespace quintet::mst_mixer {

// The module that holds each group's weights.
using Owners = std::vector<std::shared_ptr<Module>>;

// What a layer knows of the graphs that it runs on.
struct Graphs {
  Graphs Within(std::string_view name) const {
    return {present, scope.Within(name)};
  }

  at::Tensor present;  // [graphs, nodes]: 1 for a node, 0 for an empty slot.
  Scope scope;         // A set is a graph.
};

// The settings of the local or of the global networks.
struct Level {
  Level(const ModelConfig& model_config, bool local);

  const ModelConfig& model;
  bool is_local;
  int64_t learner_heads, gnn_layers, gnn_heads, mlp_layers;
  bool gnn_concat, gnn_norm, mlp_norm;
  double gnn_dropout, mlp_dropout;
};

class Linears {
 public:
  Linears() = default;
  Linears(const Owners& owners, const std::string& name, int64_t inputs,
          int64_t outputs, double spread, bool has_bias = true);

  at::Tensor operator()(const at::Tensor& x) const;

 private:
  std::vector<at::Tensor> weights_, biases_;
};

// Over the nodes that are present.
class BatchNorms {
 public:
  BatchNorms(const Owners& owners, const std::string& name, int64_t width);

  at::Tensor operator()(const at::Tensor& x, const Graphs& graphs) const;

 private:
  std::vector<std::shared_ptr<torch::nn::BatchNorm1dImpl>> norms_;
};

// Nodes -> an adjacency matrix, from cosine heads.
class GraphLearner {
 public:
  GraphLearner(const Owners& owners, const Level& level, int64_t width);

  at::Tensor operator()(const at::Tensor& x, const Graphs& graphs) const;

 private:
  std::vector<at::Tensor> heads_;  // None for random graphs.
  std::optional<Linears> projection_;
};

class Mlp {
 public:
  Mlp(const Owners& owners, const Level& level);

  at::Tensor operator()(at::Tensor x, const Graphs& graphs) const;

 private:
  Level level_;
  std::vector<Linears> layers_;
  std::vector<BatchNorms> norms_;
};

class Gnn {
 public:
  static std::unique_ptr<Gnn> Create(const Owners& owners, const Level& level);
  virtual ~Gnn() = default;

  // The same nodes under each adjacency, each with its own dropout.
  virtual std::vector<at::Tensor> Run(const at::Tensor& x,
                                      at::TensorList adjacencies,
                                      const Graphs& graphs) const = 0;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_GRAPH_LAYERS_H_
