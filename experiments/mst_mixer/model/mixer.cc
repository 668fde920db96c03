#include "experiments/mst_mixer/model/mixer.h"

#include "experiments/mst_mixer/data/batch.h"
#include "kernels/graph/op.h"

namespace quintet::mst_mixer {
namespace {

// [M, B, 1]
at::Tensor Field(const Batch& batch, ModalityField field) {
  return batch.tensors.at("modalities")[field].unsqueeze(2);
}

// The packed rows of [M, B, any] positions.
at::Tensor RowsAt(const Batch& batch, const at::Tensor& positions) {
  return batch.tensors.at("row_table")
      .expand({positions.size(0), -1, -1})
      .gather(2, positions);
}

// Its backward adds repeated rows in a fixed order, on a GPU too.
at::Tensor Gather(const at::Tensor& x, const at::Tensor& rows) {
  return at::embedding(x, rows);
}

// [M, B, k, ...] -> [B, M k, ...]
at::Tensor JoinModalities(const at::Tensor& each) {
  return each.transpose(0, 1).flatten(1, 2);
}

// `present` is [groups * samples, nodes]. Each graph has its own noise.
Graphs GraphsOf(const at::Tensor& present, const Scope& scope) {
  const int64_t groups = present.size(0) / scope.keys.numel();
  const at::Tensor keys =
      scope.keys ^ at::arange(groups, scope.keys.options()).unsqueeze(1);
  return {present.contiguous(),
          {PackedSets::Uniform(present.size(0), present.size(1), keys.device()),
           keys.flatten(), scope.purpose, scope.training}};
}

}  // namespace

GraphNet::GraphNet(const Level& level, bool is_prior)
    : level_(level),
      gnn_(Gnn::Create(AddOwners("mm_gnn_modules", "gnn"), level)),
      mlp_(is_prior
               ? std::optional<Mlp>(std::in_place,
                                    AddOwners("mm_mlp_modules", "mlp"), level)
               : std::nullopt),
      first_learner_(AddOwners("mm_graph_learners_1", "graph_learner_1"), level,
                     level.model.d_model()),
      second_learner_(AddOwners("mm_graph_learners_2", "graph_learner_2"),
                      level, int64_t{2} * level.model.d_model()) {}

Owners GraphNet::AddOwners(const char* local_name, const char* global_name) {
  if (!level_.is_local) return {AddChild<Module>(*this, global_name)};
  const std::shared_ptr<Module> list = AddChild<Module>(*this, local_name);
  Owners owners;
  for (int64_t i = 0; i < CountModalities(level_.model); ++i)
    owners.push_back(AddChild<Module>(*list, std::to_string(i)));
  return owners;
}

GraphNet::Result GraphNet::Forward(const at::Tensor& x, const at::Tensor& start,
                                   const Graphs& graphs,
                                   bool wants_adjacency) const {
  const auto blend = [&](const at::Tensor& learnt) {
    return mlp_ ? learnt
                : at::lerp(learnt, start, level_.model.init_adj_ratio());
  };
  const at::Tensor first = blend(first_learner_(x, graphs.Within("first")));
  std::vector<at::Tensor> z =
      gnn_->Run(x, mlp_ ? std::vector{first} : std::vector{first, start},
                graphs.Within("gnn"));
  if (mlp_) z.push_back((*mlp_)(x, graphs.Within("mlp")));
  Result result = {at::lerp(z[0], z[1], 0.5)};
  if (wants_adjacency) {
    const at::Tensor second =
        blend(second_learner_(at::cat(z, 2), graphs.Within("second")));
    result.adjacency = at::lerp(first, second, level_.model.adj_ratio());
  }
  return result;
}

Mixer::Mixer(Module& owner, const ModelConfig& config) : config_(config) {
  if (config.use_elbo_local()) {
    const Level level(config, /*local=*/true);
    local_q_ = AddChild<GraphNet>(owner, "qnet_local", level, false);
    local_p_ = AddChild<GraphNet>(owner, "pnet_local", level, true);
  }
  if (config.use_elbo_global()) {
    const Level level(config, /*local=*/false);
    global_q_ = AddChild<GraphNet>(owner, "qnet_global", level, false);
    global_p_ = AddChild<GraphNet>(owner, "pnet_global", level, true);
  }
}

at::Tensor Mixer::Present(const Batch& batch) const {
  const at::Tensor counts = Field(batch, kNodeCount);
  return at::arange(config_.top_k(), counts.options()) < counts;
}

at::Tensor Mixer::DrawNodes(const Batch& batch, Noise& noise) const {
  const at::Tensor counts = Field(batch, kCandidateCount);
  const at::Tensor draws =
      noise
          .Dense("nodes", Noise::Distribution::kUniform,
                 {counts.size(1), counts.size(0), config_.top_k()})
          .transpose(0, 1);
  return Field(batch, kFirstCandidate) +
         (draws * counts).to(at::kLong).minimum(counts - 1);
}

// Only the state tokens' rows of the attention map are ever formed.
at::Tensor Mixer::AttendedNodes(const Batch& batch,
                                const at::Tensor& qkv) const {
  const at::NoGradGuard no_gradients;
  const int64_t width = config_.d_model();
  const int64_t heads = config_.encoder_attention_heads();
  const at::Tensor& table = batch.tensors.at("row_table");
  const auto by_head = [&](int64_t part, const at::Tensor& rows) {
    return qkv.narrow(1, part * width, width)
        .index_select(0, rows.flatten())
        .view({rows.size(0), rows.size(1), heads, -1})
        .transpose(1, 2);
  };
  const at::Tensor queries =
      by_head(0, RowsAt(batch, Field(batch, kStatePosition)).squeeze(2).t());
  const at::Tensor positions = at::arange(table.size(1), table.options());
  const at::Tensor lengths =
      batch.tensors.at("offsets").diff().view({-1, 1, 1, 1});
  const at::Tensor weights =  // [M, B, positions]
      (queries.matmul(by_head(1, table).mT()).to(at::kFloat) /
       std::sqrt(static_cast<double>(queries.size(3))))
          .masked_fill_(positions >= lengths, -INFINITY)
          .softmax(3)
          .sum(1)
          .transpose(0, 1);
  const at::Tensor offsets = positions - Field(batch, kFirstCandidate);
  const at::Tensor best = std::get<1>(
      weights
          .masked_fill(
              (offsets < 0) | (offsets >= Field(batch, kCandidateCount)), -1)
          .topk(config_.top_k(), 2));
  // In the order of the sequence, with the empty slots last.
  return std::get<0>(
      best.masked_fill(~Present(batch), table.size(1) - 1).sort(2));
}

Mixed Mixer::Forward(const at::Tensor& x, const Batch& batch,
                     const at::Tensor& nodes, const Scope& scope,
                     bool wants_graphs) const {
  const int64_t modalities = nodes.size(0), samples = nodes.size(1);
  const at::Tensor present = Present(batch).to(at::kFloat);
  const at::Tensor each = Gather(x, RowsAt(batch, nodes));  // [M, B, k, d]
  Mixed mixed = {.nodes = nodes};
  at::Tensor z;

  if (local_q_ != nullptr) {
    const Graphs graphs =
        GraphsOf(present.flatten(0, 1), scope.Within("local"));
    const at::Tensor own = each.flatten(0, 1);
    const GraphNet::Result q = local_q_->Forward(
        own, kernels::NearestGraph(own, graphs.present, config_.num_nn()),
        graphs.Within("q"), wants_graphs || global_q_ != nullptr);
    mixed.local_q = q.adjacency;
    if (wants_graphs || global_q_ == nullptr) {
      const GraphNet::Result p =
          local_p_->Forward(own, {}, graphs.Within("p"), wants_graphs);
      mixed.local_p = p.adjacency;
      if (global_q_ == nullptr) z = at::lerp(q.z, p.z, 0.5).view(each.sizes());
    }
  }
  if (global_q_ != nullptr) {
    const Graphs graphs =
        GraphsOf(JoinModalities(present), scope.Within("global"));
    const at::Tensor all = JoinModalities(each);
    // The modalities' graphs, as blocks down the diagonal.
    const at::Tensor start =
        local_q_ == nullptr
            ? kernels::NearestGraph(all, graphs.present, config_.num_nn())
            : JoinModalities(mixed.local_q.view({modalities, samples,
                                                 config_.top_k(), 1, -1}) *
                             at::eye(modalities, x.options())
                                 .view({modalities, 1, 1, modalities, 1}))
                  .flatten(2);
    const GraphNet::Result q =
        global_q_->Forward(all, start, graphs.Within("q"), wants_graphs);
    const GraphNet::Result p =
        global_p_->Forward(all, {}, graphs.Within("p"), wants_graphs);
    mixed.global_q = q.adjacency;
    mixed.global_p = p.adjacency;
    z = at::lerp(q.z, p.z, 0.5).unflatten(1, {modalities, -1}).transpose(0, 1);
  }
  mixed.states = (z * present.unsqueeze(3)).sum(2) / Field(batch, kNodeCount);
  mixed.x = Write(x, batch, mixed, z, present);
  return mixed;
}

// Moves the state tokens, then the nodes, towards their new values. Of several
// writes to one token only the last counts, in the gradient too.
at::Tensor Mixer::Write(const at::Tensor& x, const Batch& batch,
                        const Mixed& mixed, const at::Tensor& z,
                        const at::Tensor& present) const {
  at::Tensor positions = Field(batch, kStatePosition);
  at::Tensor values = mixed.states.unsqueeze(2);
  at::Tensor counts = at::ones_like(positions, at::kFloat);
  if (config_.integrate_all_gnn_features()) {
    positions = at::cat({positions, mixed.nodes}, 2);
    values = at::cat({values, z}, 2);
    counts = at::cat({counts, present}, 2);
    const at::Tensor later =
        (positions.unsqueeze(3) == positions.unsqueeze(2)) *
        counts.unsqueeze(2);
    counts = counts * (later.triu(1).sum(3) == 0);
  }
  const at::Tensor rows = RowsAt(batch, positions);
  const at::Tensor change = (values - Gather(x, rows)) *
                            (counts * (1 - config_.alpha())).unsqueeze(3);
  return x.index_add(0, rows.flatten(), change.flatten(0, 2));
}

}  // namespace quintet::mst_mixer
