#include "kernels/induced_level/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// The autograd function takes its tensors as one list: the rows, then for each
// half that is present its latents or points and the weights that it has.
// These are the rest.
struct Settings : torch::CustomClassHolder {
  LevelArgs args;  // Sizes, options and the inputs' data.
  at::Tensor offsets, broadcast_dropout, pool_dropout;
};

HalfArgs AddHalf(const char* name, const at::Tensor& small,
                 AttentionWeights weights, const at::Tensor& dropout,
                 int64_t dropout_rows, std::vector<at::Tensor>& inputs) {
  const int64_t width = inputs[0].size(1);
  const auto add = [&](const at::Tensor& tensor) {
    TORCH_CHECK(tensor.device() == inputs[0].device(),
                "InducedLevel: the rows are on ", inputs[0].device(), " but a ",
                name, " tensor is on ", tensor.device());
    return inputs.emplace_back(DenseFloats(tensor)).data_ptr<float>();
  };
  TORCH_CHECK(small.size(-1) == width && small.size(-2) > 0,
              "InducedLevel: expected [M, ", width, "] per set for the ", name,
              ", got ", small.sizes());
  TORCH_CHECK(!dropout.defined() ||
                  dropout.sizes() == at::IntArrayRef({2, dropout_rows, width}),
              "InducedLevel: expected a ", name, " dropout of [2, ",
              dropout_rows, ", ", width, "], got ", dropout.sizes());
  HalfArgs half = {.count = static_cast<int>(small.size(-2)),
                   .small = add(small),
                   .dropout = DataOrNull(dropout)};
  constexpr int kNormTensors = 4;
  const int count =
      AttentionWeights::kCount - (weights.norm1.defined() ? 0 : kNormTensors);
  const std::array<int64_t, 2> square = {width, width};
  for (int i = 0; i < count; ++i) {
    const at::Tensor& weight = *weights.All()[i];
    const at::IntArrayRef shape(square.data(),
                                i < AttentionWeights::kMatrices ? 2 : 1);
    TORCH_CHECK(weight.defined() && weight.sizes() == shape,
                "InducedLevel: expected ", name, " weight ", i, " to be ",
                shape);
    *half.weights.All()[i] = add(weight);
  }
  return half;
}

// Allocates what the workers use during one call.
at::Tensor AllocateScratch(LevelArgs& args, const at::TensorOptions& options) {
  const int64_t scratch_floats = args.workers * args.scratch_floats;
  at::Tensor buffer = at::empty(
      {scratch_floats + (args.sets + args.workers) * args.SegmentFloats()},
      options);
  args.scratch = buffer.data_ptr<float>();
  args.segments = args.scratch + scratch_floats;
  return buffer;
}

class LevelFunction : public torch::autograd::Function<LevelFunction> {
 public:
  // Returns the new rows if there is a broadcast, then the pooled ones if there
  // is a pool.
  static variable_list forward(AutogradContext* context, at::TensorList inputs,
                               const c10::intrusive_ptr<Settings>& settings) {
    const at::Tensor& rows = inputs[0];
    const LevelKernels kernels = KernelsFor(rows, kCpuLevelKernels);
    LevelArgs args = settings->args;
    kernels.plan(args);
    const at::Tensor scratch = AllocateScratch(args, rows.options());

    variable_list outputs;
    const at::Tensor output = args.broadcast.count > 0
                                  ? outputs.emplace_back(at::empty_like(rows))
                                  : rows;
    args.output = output.data_ptr<float>();
    kernels.run(LevelPhase::kRows, args, StreamOf(rows));

    const int64_t points = int64_t{args.sets} * args.pool.count;
    const at::Tensor softmax =
        at::empty({points * (args.width + 2 * args.heads)}, rows.options());
    if (points > 0) {
      PointAtSoftmax(softmax, args);
      args.pooled =
          outputs
              .emplace_back(at::empty({args.sets, args.pool.count, args.width},
                                      rows.options()))
              .data_ptr<float>();
      kernels.run(LevelPhase::kPoints, args, StreamOf(rows));
    }

    variable_list saved = inputs.vec();
    saved.insert(saved.end(), {softmax, output});
    context->save_for_backward(std::move(saved));
    context->saved_data["settings"] = c10::IValue::make_capsule(settings);
    context->set_materialize_grads(false);
    return outputs;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& rows = saved[0];
    const LevelKernels kernels = KernelsFor(rows, kCpuLevelKernels);
    const auto settings = context->saved_data["settings"].toCapsule();
    LevelArgs args = static_cast<const Settings&>(*settings).args;
    const bool broadcasts = args.broadcast.count > 0;
    const at::Tensor grad_output =
        DenseFloats(broadcasts ? grad_outputs.front() : at::Tensor());
    const at::Tensor grad_pooled =
        DenseFloats(args.pool.count > 0 ? grad_outputs.back() : at::Tensor());
    // A pool that reaches no loss leaves its parameters without gradients.
    const bool pools = grad_pooled.defined();
    if (!pools) args.pool = {};

    kernels.plan(args);
    const at::Tensor scratch = AllocateScratch(args, rows.options());
    const at::Tensor worker_grads = at::empty(
        {args.workers, LevelGrads(args, nullptr).floats}, rows.options());
    const at::Tensor grad_attended =
        pools ? at::empty_like(grad_pooled) : at::Tensor();
    const at::Tensor grad_latents =
        broadcasts ? at::empty_like(saved[1]) : at::Tensor();
    variable_list grads = {at::empty_like(rows)};
    PointAtSoftmax(saved[saved.size() - 2], args);
    args.output = saved.back().data_ptr<float>();
    args.grad_output = DataOrNull(grad_output);
    args.grad_pooled = DataOrNull(grad_pooled);
    args.grad_attended = DataOrNull(grad_attended);
    args.grad_input = DataOrNull(grads[0]);
    args.grad_latents = DataOrNull(grad_latents);
    args.worker_grads = DataOrNull(worker_grads);
    kernels.run(LevelPhase::kPointsBackward, args, StreamOf(rows));
    kernels.run(LevelPhase::kRowsBackward, args, StreamOf(rows));
    if (broadcasts)
      kernels.run(LevelPhase::kSumLatentGrads, args, StreamOf(rows));

    const at::Tensor sums = worker_grads.sum(0);
    LevelGrads layout(args, sums.data_ptr<float>());
    const at::AutoDispatchBelowADInplaceOrView plain_views;
    const auto add = [&](const float* grad) {
      const at::Tensor& input = saved[grads.size()];
      grads.push_back(sums.as_strided(input.sizes(),
                                      at::detail::defaultStrides(input.sizes()),
                                      grad - sums.data_ptr<float>()));
    };
    const auto add_weights = [&](HalfArgs& half,
                                 BlockParameters<float*>& block) {
      for (int i = 0; i < AttentionWeights::kCount; ++i) {
        if (*half.weights.All()[i] != nullptr) add(*block.All()[i]);
      }
    };
    if (broadcasts) {
      grads.push_back(grad_latents);
      add_weights(args.broadcast, layout.broadcast);
    }
    if (pools) {
      add(layout.points);
      add_weights(args.pool, layout.pool);
    }
    grads.resize(saved.size() - 1);  // One for each input, and the settings.
    return grads;
  }

 private:
  static void PointAtSoftmax(const at::Tensor& softmax, LevelArgs& args) {
    const int64_t points = int64_t{args.sets} * args.pool.count;
    args.attended = softmax.data_ptr<float>();
    args.totals = args.attended + points * args.width;
    args.peaks = args.totals + points * args.heads;
  }
};

}  // namespace

LevelOutput InducedLevel(const at::Tensor& rows, const PackedSets& sets,
                         int64_t heads,
                         const std::optional<Broadcast>& broadcast,
                         const std::optional<Pool>& pool) {
  CheckPacked(rows, sets, "InducedLevel: rows");
  TORCH_CHECK(heads > 0 && rows.size(1) % heads == 0, "InducedLevel: ", heads,
              " heads do not divide the width ", rows.size(1));
  TORCH_CHECK(!broadcast || (broadcast->latents.dim() == 3 &&
                             broadcast->latents.size(0) == sets.count()),
              "InducedLevel: expected latents of [", sets.count(),
              ", M, D], got ", broadcast->latents.sizes());
  TORCH_CHECK(!pool || pool->points.dim() == 2,
              "InducedLevel: expected points of [M, D], got ",
              pool->points.sizes());
  if (!broadcast && !pool) return {rows, {}};
  QUINTET_PROFILE_OP("InducedLevel");
  if (UseReference())
    return InducedLevelReference(rows, sets, heads, broadcast, pool);

  std::vector<at::Tensor> inputs = {DenseFloats(rows)};
  const auto settings = c10::make_intrusive<Settings>();
  settings->offsets = sets.offsets;
  LevelArgs& args = settings->args;
  args = {.sets = static_cast<int>(sets.count()),
          .width = static_cast<int>(rows.size(1)),
          .heads = static_cast<int>(heads),
          .rows = sets.rows,
          .offsets = sets.offsets.data_ptr<int64_t>(),
          .input = inputs[0].data_ptr<float>()};
  if (broadcast) {
    settings->broadcast_dropout = DenseFloats(broadcast->dropout);
    args.broadcast =
        AddHalf("broadcast", broadcast->latents, broadcast->weights,
                settings->broadcast_dropout, sets.rows, inputs);
  }
  if (pool) {
    settings->pool_dropout = DenseFloats(pool->dropout);
    args.pool =
        AddHalf("pool", pool->points, pool->weights, settings->pool_dropout,
                sets.count() * pool->points.size(0), inputs);
    args.slot = pool->slot;
    args.padded_size = pool->padded_size;
  }
  const variable_list outputs =
      LevelFunction::apply(at::TensorList(inputs), settings);
  return {broadcast ? outputs.front() : rows,
          pool ? outputs.back() : at::Tensor()};
}

}  // namespace quintet::kernels
