#include "kernels/attention/op.h"

#include <torch/torch.h>

#include "kernels/attention/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// `width` columns, ending `from_end` such widths before the last.
Matrix Columns(const at::Tensor& rows, int64_t width, int64_t from_end = 0) {
  return {rows.data_ptr<float>() + rows.size(1) - (from_end + 1) * width,
          static_cast<int>(rows.size(0)), static_cast<int>(width),
          rows.stride(0)};
}

at::Tensor FloatRows(const at::Tensor& rows) {
  return rows.scalar_type() == at::kFloat && rows.stride(1) == 1
             ? rows
             : DenseFloats(rows);
}

// Keys and values are the last columns of `kv`. Without a `q` of their own,
// the queries are its first.
class AttentionFunction : public torch::autograd::Function<AttentionFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& kv,
                            const std::optional<at::Tensor>& q,
                            const PackedSets& q_sets, const PackedSets& kv_sets,
                            const AttentionOptions& options) {
    const variable_list saved = {
        kv,
        q.value_or(at::Tensor()),
        at::empty({q_sets.rows, kv.size(1) / (q ? 2 : 3)}, kv.options()),
        at::empty({options.heads, q_sets.rows}, kv.options()),
        q_sets.offsets,
        kv_sets.offsets,
        options.keys};
    context->saved_data["causal"] = options.causal;
    context->saved_data["rate"] = options.dropout_rate;
    context->saved_data["purpose"] = static_cast<int64_t>(options.purpose);
    context->save_for_backward(saved);
    KernelsFor(kv, kCpuAttentionKernels)
        .run(Args(*context, saved), StreamOf(kv));
    return saved[kOut];
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad_out = FloatRows(grad_outputs[0]);
    const int64_t width = grad_out.size(1);
    variable_list grads(5);
    for (const int input : {kKv, kQ}) {
      if (saved[input].defined())
        grads[input] = at::empty(saved[input].sizes(), grad_out.options());
    }
    AttentionArgs args = Args(*context, saved);
    args.grad_out = Columns(grad_out, width);
    args.grad_q = Queries(grads, width);
    args.grad_k = Columns(grads[kKv], width, 1);
    args.grad_v = Columns(grads[kKv], width);
    KernelsFor(grad_out, kCpuAttentionKernels).run(args, StreamOf(grad_out));
    return grads;
  }

 private:
  enum : uint8_t { kKv, kQ, kOut, kLogSums, kQOffsets, kKOffsets, kKeys };

  static Matrix Queries(const variable_list& tensors, int64_t width) {
    return tensors[kQ].defined() ? Columns(tensors[kQ], width)
                                 : Columns(tensors[kKv], width, 2);
  }

  static AttentionArgs Args(AutogradContext& context,
                            const variable_list& saved) {
    const int64_t width = saved[kOut].size(1);
    const int64_t heads = saved[kLogSums].size(0);
    return {.q = Queries(saved, width),
            .k = Columns(saved[kKv], width, 1),
            .v = Columns(saved[kKv], width),
            .out = Columns(saved[kOut], width),
            .log_sums = saved[kLogSums].data_ptr<float>(),
            .q_offsets = saved[kQOffsets].data_ptr<int64_t>(),
            .k_offsets = saved[kKOffsets].data_ptr<int64_t>(),
            .sets = static_cast<int>(saved[kQOffsets].numel() - 1),
            .heads = static_cast<int>(heads),
            .width = static_cast<int>(width / heads),
            .causal = context.saved_data["causal"].toBool(),
            .dropout_rate =
                static_cast<float>(context.saved_data["rate"].toDouble()),
            .random = {.keys = DataOrNull<int64_t>(saved[kKeys]),
                       .purpose = static_cast<uint64_t>(
                           context.saved_data["purpose"].toInt())}};
  }
};

void CheckOptions(const AttentionOptions& options, const at::Tensor& rows,
                  const PackedSets& sets, int64_t parts) {
  CheckPacked(rows, sets, "Attention");
  TORCH_CHECK(options.heads > 0 && rows.size(1) % (parts * options.heads) == 0,
              "Attention: cannot cut a width of ", rows.size(1), " into ",
              parts, " times ", options.heads, " heads");
  TORCH_CHECK(options.dropout_rate == 0 ||
                  (options.dropout_rate > 0 && options.dropout_rate < 1 &&
                   options.keys.defined() && options.keys.is_contiguous() &&
                   options.keys.numel() == sets.count() &&
                   options.keys.device() == rows.device()),
              "Attention: dropout needs a rate below 1, and ", sets.count(),
              " keys on ", rows.device());
}

}  // namespace

at::Tensor SelfAttention(const at::Tensor& qkv, const PackedSets& sets,
                         const AttentionOptions& options) {
  CheckOptions(options, qkv, sets, 3);
  QUINTET_PROFILE_OP("Attention");
  if (UseReference()) {
    const int64_t width = qkv.size(1) / 3;
    const auto parts = qkv.split_with_sizes({width, 2 * width}, 1);
    return AttentionReference(parts[0], sets, parts[1], sets, options);
  }
  return AttentionFunction::apply(FloatRows(qkv), std::optional<at::Tensor>(),
                                  sets, sets, options);
}

at::Tensor CrossAttention(const at::Tensor& q, const PackedSets& q_sets,
                          const at::Tensor& kv, const PackedSets& kv_sets,
                          const AttentionOptions& options) {
  CheckOptions(options, kv, kv_sets, 2);
  CheckPaired(q, q_sets, kv.detach().narrow(1, 0, kv.size(1) / 2), kv_sets,
              "Attention");
  QUINTET_PROFILE_OP("Attention");
  if (UseReference())
    return AttentionReference(q, q_sets, kv, kv_sets, options);
  return AttentionFunction::apply(FloatRows(kv), std::optional(FloatRows(q)),
                                  q_sets, kv_sets, options);
}

}  // namespace quintet::kernels
