// The multimodal graph mixer (Abdessaied et al. 2024).
//
// It takes a few tokens of each modality as nodes, learns a graph within each
// modality and then one over all, and blends what their networks give back
// into those tokens and into each modality's state token. Each graph is learnt
// twice: by a posterior Q, which starts from nearest neighbours, and by a
// prior P. Their divergence is the ELBO term.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MIXER_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MIXER_H_

#include <memory>
#include <optional>

#include "data/dataset.h"
#include "experiments/mst_mixer/model/graph_layers.h"

namespace quintet::mst_mixer {

// Q or P, local or global.
class GraphNet : public Module {
 public:
  struct Result {
    at::Tensor z;          // Like the nodes.
    at::Tensor adjacency;  // Undefined unless it was asked for.
  };

  GraphNet(const Level& level, bool is_prior);

  // Only Q has a `start` graph.
  Result Forward(const at::Tensor& x, const at::Tensor& start,
                 const Graphs& graphs, bool wants_adjacency) const;

 private:
  Owners AddOwners(const char* local_name, const char* global_name);

  Level level_;
  std::unique_ptr<Gnn> gnn_;
  std::optional<Mlp> mlp_;
  GraphLearner first_learner_, second_learner_;
};

// With M modalities, B samples and k = top_k slots for nodes. A sample's nodes
// fill the first slots; the other slots' rows and columns are 0.
struct Mixed {
  at::Tensor x;                   // [rows, d]
  at::Tensor nodes;               // [M, B, k] positions in the sequence
  at::Tensor states;              // [M, B, d]: the mean of each modality's Z
  at::Tensor local_q, local_p;    // [M B, k, k], if wanted
  at::Tensor global_q, global_p;  // [B, M k, M k], if wanted
};

class Mixer {
 public:
  // Its networks become children of `owner`.
  Mixer(Module& owner, const ModelConfig& config);

  bool enabled() const { return local_q_ != nullptr || global_q_ != nullptr; }

  // [M, B, k] nodes: drawn with replacement, or else those that the state
  // tokens attend to most, given a layer's fused queries, keys and values.
  at::Tensor DrawNodes(const Batch& batch, Noise& noise) const;
  at::Tensor AttendedNodes(const Batch& batch, const at::Tensor& qkv) const;

  // Without `wants_graphs`, what serves only the ELBO terms is not computed.
  Mixed Forward(const at::Tensor& x, const Batch& batch,
                const at::Tensor& nodes, const Scope& scope,
                bool wants_graphs) const;

 private:
  at::Tensor Present(const Batch& batch) const;
  at::Tensor Write(const at::Tensor& x, const Batch& batch, const Mixed& mixed,
                   const at::Tensor& z, const at::Tensor& present) const;

  const ModelConfig& config_;
  std::shared_ptr<GraphNet> local_q_, local_p_, global_q_, global_p_;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MIXER_H_
