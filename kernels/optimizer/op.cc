#include "kernels/optimizer/op.h"

#include <ATen/ATen.h>

#include <utility>

#include "kernels/common/backend.h"

namespace quintet::kernels {

UpdateState::UpdateState(at::Tensor flat_values, at::Tensor flat_grads,
                         std::vector<ParameterSpan> parameter_spans,
                         UpdateRule rule)
    : values(std::move(flat_values)),
      grads(std::move(flat_grads)),
      spans(std::move(parameter_spans)),
      first_moments(at::zeros_like(values)),
      second_moments(rule == UpdateRule::kSgd ? at::Tensor()
                                              : at::zeros_like(values)),
      steps(at::zeros({std::ssize(spans)}, values.options().dtype(at::kLong))),
      status(at::zeros({UpdateStatus::kCount}, values.options())) {
  TORCH_CHECK(values.dim() == 1 && grads.sizes() == values.sizes() &&
                  values.is_contiguous() && grads.is_contiguous(),
              "UpdateState: expected two flat buffers of one size, got ",
              values.sizes(), " and ", grads.sizes());
  std::vector<int64_t> table;
  for (int64_t parameter = 0; parameter < std::ssize(spans); ++parameter) {
    const auto [offset, size, group] = spans[parameter];
    TORCH_CHECK(offset >= 0 && offset + size <= values.numel(),
                "UpdateState: parameter ", parameter,
                " lies outside the buffers");
    for (int64_t at = 0; at < size; at += kUpdateChunkSize) {
      table.insert(table.end(),
                   {offset + at, std::min(kUpdateChunkSize, size - at),
                    parameter, group});
    }
  }
  TORCH_CHECK(!table.empty(), "UpdateState: there is nothing to update");
  chunks = at::tensor(table)
               .view({-1, sizeof(UpdateChunk) / sizeof(int64_t)})
               .to(values.device());
}

void ClipAndUpdate(const UpdateOptions& options, const UpdateInputs& inputs,
                   UpdateState& state) {
  TORCH_CHECK(inputs.groups.dim() == 2 && inputs.groups.size(1) == 2 &&
                  inputs.groups.is_contiguous() &&
                  inputs.used.sizes() == state.steps.sizes() &&
                  inputs.used.is_contiguous() && inputs.loss.numel() == 1,
              "ClipAndUpdate: expected groups [G, 2], used ",
              state.steps.sizes(), " and one loss, got ", inputs.groups.sizes(),
              ", ", inputs.used.sizes(), " and ", inputs.loss.sizes());
  QUINTET_PROFILE_OP("ClipAndUpdate");
  if (UseReference()) {
    ClipAndUpdateReference(options, inputs, state);
    return;
  }
  const at::Tensor squares = at::empty(
      {state.chunks.size(0)}, state.values.options().dtype(at::kDouble));
  const UpdateArgs args = {
      .options = options,
      .chunk_count = state.chunks.size(0),
      .chunks = static_cast<const UpdateChunk*>(state.chunks.data_ptr()),
      .values = DataOrNull(state.values),
      .grads = DataOrNull(state.grads),
      .first_moments = DataOrNull(state.first_moments),
      .second_moments = DataOrNull(state.second_moments),
      .steps = DataOrNull<int64_t>(state.steps),
      .status = DataOrNull(state.status),
      .groups = DataOrNull(inputs.groups),
      .used = DataOrNull(inputs.used),
      .loss = DataOrNull(inputs.loss),
      .parameters = state.steps.numel(),
      .squares = DataOrNull<double>(squares)};
  KernelsFor(state.values, kCpuUpdateKernels)
      .update(args, StreamOf(state.values));
}

}  // namespace quintet::kernels
