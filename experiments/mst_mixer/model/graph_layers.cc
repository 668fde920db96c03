#include "experiments/mst_mixer/model/graph_layers.h"

#include "kernels/graph/op.h"

namespace quintet::mst_mixer {
namespace {

using kernels::Activation;

Owners Children(const Owners& owners, const std::string& name) {
  Owners children;
  for (const auto& owner : owners)
    children.push_back(AddChild<Module>(*owner, name));
  return children;
}

std::vector<at::Tensor> AddParameters(const Owners& owners,
                                      const std::string& name,
                                      at::IntArrayRef shape, double bound) {
  std::vector<at::Tensor> parameters;
  for (const auto& owner : owners) {
    parameters.push_back(owner->register_parameter(
        name, at::empty(shape).uniform_(-bound, bound)));
  }
  return parameters;
}

double XavierBound(int64_t rows, int64_t cols) {
  return std::sqrt(6.0 / static_cast<double>(rows + cols));
}

// [graphs, 1, size]: each graph's own of one tensor per group.
at::Tensor PerGraph(const std::vector<at::Tensor>& parameters, int64_t graphs) {
  const int64_t groups = std::ssize(parameters);
  return at::stack(parameters)
      .view({groups, 1, -1})
      .expand({-1, graphs / groups, -1})
      .reshape({graphs, 1, -1});
}

at::Tensor Activate(const at::Tensor& x, Activation activation,
                    const Scope& scope, double rate) {
  return kernels::Activate(x.flatten(0, 1), activation,
                           scope.Dropout("dropout", rate))
      .view(x.sizes());
}

// An MLP, then propagation (Gasteiger et al. 2019).
class Appnp : public Gnn {
 public:
  Appnp(const Owners& owners, const ModelConfig& model)
      : model_(model),
        first_(owners, "lin1", model.d_model(), model.d_model(),
               model.init_std()),
        second_(owners, "lin2", model.d_model(), model.d_model(),
                model.init_std()) {}

  std::vector<at::Tensor> Run(const at::Tensor& x, at::TensorList adjacencies,
                              const Graphs& graphs) const override {
    const double rate = model_.local_gnn_dropout();
    std::vector<at::Tensor> results;
    at::Tensor h;
    for (const at::Tensor& adjacency : adjacencies) {
      // Without dropout, every run would have the same H.
      if (!h.defined() || (graphs.scope.training && rate > 0)) {
        const Scope scope = graphs.scope.Within(results.size());
        h = first_(Activate(x, Activation::kIdentity, scope.Within(0), rate));
        h = second_(Activate(h, Activation::kRelu, scope.Within(1), rate));
      }
      results.push_back(
          kernels::Propagate(adjacency, h, model_.gnn_k(), model_.gnn_alpha()));
    }
    return results;
  }

 private:
  const ModelConfig& model_;
  Linears first_, second_;
};

// The ablations: PyTorch Geometric's dense GCN, SAGE and GAT layers.
class Convolutions : public Gnn {
 public:
  Convolutions(const Owners& owners, const Level& level) : level_(level) {
    const Owners layers = Children(owners, "gnns");
    const Owners norms = Children(owners, "batch_norms");
    for (int i = 0; i < level.gnn_layers; ++i) {
      AddLayer(Children(layers, std::to_string(i)));
      if (i > 0)
        norms_.emplace_back(norms, std::to_string(i - 1),
                            level.model.d_model());
    }
  }

  std::vector<at::Tensor> Run(const at::Tensor& x, at::TensorList adjacencies,
                              const Graphs& graphs) const override {
    std::vector<at::Tensor> results;
    for (const at::Tensor& adjacency : adjacencies) {
      at::Tensor z = x;
      for (size_t i = 0; i < layers_.size(); ++i) {
        const Scope scope = graphs.scope.Within(results.size()).Within(i);
        if (i > 0 && level_.gnn_norm) z = norms_[i - 1](z, graphs);
        const bool bends = i > 0 && level_.model.use_non_linear();
        z = Activate(z, bends ? Activation::kGelu : Activation::kIdentity,
                     scope, level_.gnn_dropout);
        z = Convolve(layers_[i], z, adjacency, scope.Within("edges"));
      }
      results.push_back(z);
    }
    return results;
  }

 private:
  struct Layer {
    Linears linear, root;
    std::vector<at::Tensor> bias, sources, targets;
  };

  void AddLayer(const Owners& owners) {
    const int64_t width = level_.model.d_model();
    const double spread = level_.model.init_std();
    Layer& layer = layers_.emplace_back();
    if (level_.model.gnn_type() == ModelConfig::SAGE) {
      layer.linear = {owners, "lin_rel", width, width, spread, false};
      layer.root = {owners, "lin_root", width, width, spread};
      return;
    }
    int64_t outputs = width;
    if (level_.model.gnn_type() == ModelConfig::GAT) {
      const int64_t heads = level_.gnn_heads;
      const int64_t each = level_.gnn_concat ? width / heads : width;
      const double bound = XavierBound(heads, each);
      layer.sources =
          AddParameters(owners, "att_src", {1, 1, heads, each}, bound);
      layer.targets =
          AddParameters(owners, "att_dst", {1, 1, heads, each}, bound);
      outputs = heads * each;
    }
    layer.bias = AddParameters(owners, "bias", {width}, 0);
    layer.linear = {owners, "lin", width, outputs, spread, false};
  }

  at::Tensor Convolve(const Layer& layer, const at::Tensor& x,
                      const at::Tensor& adjacency, const Scope& scope) const {
    const auto degrees = [](const at::Tensor& edges) {
      return edges.sum(2, true).clamp_min(1);
    };
    if (level_.model.gnn_type() == ModelConfig::SAGE)
      return layer.linear(adjacency.bmm(x) / degrees(adjacency)) +
             layer.root(x);
    const at::Tensor looped = adjacency.masked_fill(
        at::eye(x.size(1), x.options().dtype(at::kBool)), 1);
    const at::Tensor h = layer.linear(x);
    const at::Tensor bias = PerGraph(layer.bias, x.size(0));
    if (level_.model.gnn_type() == ModelConfig::GCN) {
      const at::Tensor scale = degrees(looped).rsqrt();
      return (scale * looped * scale.mT()).bmm(h) + bias;
    }
    const auto by_head = [&](const at::Tensor& values) {
      return values.unflatten(2, {level_.gnn_heads, -1});
    };
    const auto scores = [&](const std::vector<at::Tensor>& vectors) {
      return by_head(h * PerGraph(vectors, x.size(0))).sum(3);
    };
    // [graphs, target, source, heads]
    at::Tensor weights = at::leaky_relu(scores(layer.sources).unsqueeze(1) +
                                            scores(layer.targets).unsqueeze(2),
                                        0.2)
                             .masked_fill(looped.unsqueeze(3) == 0, -INFINITY)
                             .softmax(2);
    weights = Activate(weights.flatten(2), Activation::kIdentity, scope,
                       level_.gnn_dropout)
                  .view(weights.sizes());
    const at::Tensor out = at::einsum("gtsh,gshc->gthc", {weights, by_head(h)});
    return (level_.gnn_concat ? out.flatten(2) : out.mean(2)) + bias;
  }

  Level level_;
  std::vector<Layer> layers_;
  std::vector<BatchNorms> norms_;
};

}  // namespace

Level::Level(const ModelConfig& model_config, bool local)
    : model(model_config),
      is_local(local),
      learner_heads(local ? model.num_local_gr_learner_heads()
                          : model.num_global_gr_learner_heads()),
      gnn_layers(local ? model.num_local_gnn_layers()
                       : model.num_global_gnn_layers()),
      gnn_heads(local ? model.num_local_gnn_heads()
                      : model.num_global_gnn_heads()),
      mlp_layers(local ? model.num_local_fc_layers()
                       : model.num_global_fc_layers()),
      gnn_concat(local ? model.local_gnn_concat() : model.global_gnn_concat()),
      gnn_norm(local ? model.use_local_gnn_bn() : model.use_global_gnn_bn()),
      mlp_norm(local ? model.use_local_fc_bn() : model.use_global_fc_bn()),
      gnn_dropout(local ? model.local_gnn_dropout()
                        : model.global_gnn_dropout()),
      mlp_dropout(local ? model.local_fc_dropout()
                        : model.global_fc_dropout()) {}

Linears::Linears(const Owners& owners, const std::string& name, int64_t inputs,
                 int64_t outputs, double spread, bool has_bias) {
  for (const auto& owner : owners) {
    const auto dense =
        AddChild<Dense>(*owner, name, inputs, outputs, spread, has_bias);
    weights_.push_back(dense->weight);
    if (has_bias) biases_.push_back(dense->bias);
  }
}

at::Tensor Linears::operator()(const at::Tensor& x) const {
  const at::Tensor rows = x.reshape({std::ssize(weights_), -1, x.size(2)});
  return kernels::BatchedLinear(rows.transpose(0, 1), weights_, biases_)
      .transpose(0, 1)
      .reshape({x.size(0), x.size(1), -1})
      .to(at::kFloat);
}

BatchNorms::BatchNorms(const Owners& owners, const std::string& name,
                       int64_t width) {
  for (const auto& owner : owners)
    norms_.push_back(AddChild<torch::nn::BatchNorm1dImpl>(*owner, name, width));
}

at::Tensor BatchNorms::operator()(const at::Tensor& x,
                                  const Graphs& graphs) const {
  const int64_t groups = std::ssize(norms_);
  const at::Tensor rows = x.reshape({groups, -1, x.size(2)});
  const at::Tensor present = graphs.present.view({groups, -1, 1});
  const at::Tensor counts = present.sum(1, true);
  const at::Tensor means = (rows * present).sum(1, true) / counts;
  const at::Tensor variances =
      ((rows - means).square() * present).sum(1, true) / counts;
  std::vector<at::Tensor> scales, shifts;
  for (int64_t group = 0; group < groups; ++group) {
    const torch::nn::BatchNorm1dImpl& norm = *norms_[group];
    at::Tensor mean = norm.running_mean, variance = norm.running_var;
    if (norm.is_training()) {
      mean = means[group][0];
      variance = variances[group][0];
      const at::NoGradGuard no_gradients;
      const at::Tensor count = counts[group][0];
      const double momentum = norm.options.momentum().value();
      norm.running_mean.lerp_(mean, momentum);
      norm.running_var.lerp_(variance * count / (count - 1).clamp_min(1),
                             momentum);
      norm.num_batches_tracked.add_(1);
    }
    scales.push_back(norm.weight * (variance + norm.options.eps()).rsqrt());
    shifts.push_back(norm.bias - mean * scales.back());
  }
  return at::addcmul(PerGraph(shifts, x.size(0)), x,
                     PerGraph(scales, x.size(0)));
}

GraphLearner::GraphLearner(const Owners& owners, const Level& level,
                           int64_t width) {
  if (level.model.use_random_graphs()) return;
  heads_ = AddParameters(owners, "w", {level.learner_heads, width},
                         XavierBound(level.learner_heads, width));
  if (level.is_local)
    projection_.emplace(owners, "fc", width, width, level.model.init_std());
}

at::Tensor GraphLearner::operator()(const at::Tensor& x,
                                    const Graphs& graphs) const {
  const at::Tensor& present = graphs.present;
  if (!heads_.empty()) {
    return kernels::CosineGraph(projection_ ? (*projection_)(x) : x, present,
                                at::stack(heads_));
  }
  const Scope& scope = graphs.scope;
  return kernels::RandomRows(scope.keys, scope.sets, x.size(1), scope.purpose,
                             Noise::Distribution::kNormal)
             .view({x.size(0), x.size(1), -1})
             .relu() *
         present.unsqueeze(1) * present.unsqueeze(2);
}

Mlp::Mlp(const Owners& owners, const Level& level) : level_(level) {
  const int64_t width = level.model.d_model();
  const Owners layers = Children(owners, "fcs");
  const Owners norms = Children(owners, "batch_norms");
  for (int i = 0; i < level.mlp_layers; ++i) {
    layers_.emplace_back(layers, std::to_string(i), width, width,
                         level.model.init_std());
    if (i > 0) norms_.emplace_back(norms, std::to_string(i - 1), width);
  }
}

at::Tensor Mlp::operator()(at::Tensor x, const Graphs& graphs) const {
  for (size_t i = 0; i < norms_.size(); ++i) {
    const Scope scope = graphs.scope.Within(i);
    x = Activate(layers_[i](x), Activation::kGelu, scope, 0);
    if (level_.mlp_norm) x = norms_[i](x, graphs);
    x = Activate(x, Activation::kIdentity, scope, level_.mlp_dropout);
  }
  return layers_.back()(x);
}

std::unique_ptr<Gnn> Gnn::Create(const Owners& owners, const Level& level) {
  if (level.model.gnn_type() == ModelConfig::APPNP)
    return std::make_unique<Appnp>(owners, level.model);
  return std::make_unique<Convolutions>(owners, level);
}

}  // namespace quintet::mst_mixer
