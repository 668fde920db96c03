#include "lib/distributed/reducer.h"

#include <torch/csrc/autograd/utils/lambda_post_hook.h>
#include <torch/torch.h>

#include "absl/container/flat_hash_set.h"

namespace quintet {
namespace {

using torch::autograd::Node;
using torch::autograd::variable_list;

// A few buckets for a small model, and about 25 MB each for a large one.
int64_t BucketFloats(int64_t total) {
  return std::clamp<int64_t>(total / 4, 1 << 16, 6 << 20);
}

}  // namespace

Reducer::Reducer(Communicator& ranks, const std::vector<at::Tensor>& parameters,
                 const at::Tensor& grads)
    : ranks_(ranks), parameters_(parameters.size()), used_(parameters.size()) {
  int64_t end =
      parameters.back().grad().storage_offset() + parameters.back().numel();
  tail_ = grads.slice(0, end);
  for (size_t index = parameters.size(); index-- > 0;) {
    Parameter& parameter = parameters_[index];
    parameter.bucket = buckets_.size();
    parameter.accumulator =
        torch::autograd::impl::grad_accumulator(parameters[index]);
    bucket_of_[parameter.accumulator.get()] = parameter.bucket;
    const auto hook = [this, index](const variable_list& outputs,
                                    const variable_list& inputs) {
      if (inputs[0].defined()) used_[index] = 1;
      if (overlapping_ && --buckets_[parameters_[index].bucket].waiting == 0)
        StartReadyBuckets();
      return outputs;
    };
    parameter.hook = parameter.accumulator->add_post_hook(
        std::make_unique<torch::autograd::utils::LambdaPostHook>(hook));

    const int64_t begin = parameters[index].grad().storage_offset();
    if (index == 0 || end - begin >= BucketFloats(grads.numel())) {
      buckets_.push_back({grads.slice(0, begin, end)});
      end = begin;
    }
  }
}

Reducer::~Reducer() {
  for (const Parameter& parameter : parameters_)
    parameter.accumulator->del_post_hook(parameter.hook);
}

void Reducer::Backward(const at::Tensor& loss, bool overlap) {
  if (!loss.requires_grad()) return;
  overlapping_ = overlap && ranks_.world().launched;
  if (overlapping_) CountWaiting(loss);
  loss.backward();
  overlapping_ = false;
}

void Reducer::WriteUsed(const at::Tensor& used) {
  at::Tensor flags = at::from_blob(used_.data(), {std::ssize(used_)});
  if (!used.is_cpu()) {
    at::Tensor& cached = used_on_gpu_[used_];
    if (!cached.defined()) cached = flags.to(used.device());
    flags = cached;
  }
  used.copy_(flags);
  std::ranges::fill(used_, 0.0f);
}

void Reducer::Finish() {
  for (Bucket& bucket : buckets_) bucket.waiting = 0;
  StartReadyBuckets();
  started_ = 0;
  ranks_.StartSum(tail_);
  ranks_.FinishSums();
}

// Only parameters in the loss's graph are waited for, so an unused one holds up
// no bucket.
void Reducer::CountWaiting(const at::Tensor& loss) {
  std::vector<const Node*> pending = {loss.grad_fn().get()};
  absl::flat_hash_set<const Node*> seen;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || !seen.insert(node).second) continue;
    if (const auto found = bucket_of_.find(node); found != bucket_of_.end())
      ++buckets_[found->second].waiting;
    for (const torch::autograd::Edge& edge : node->next_edges())
      pending.push_back(edge.function.get());
  }
}

void Reducer::StartReadyBuckets() {
  for (; started_ < buckets_.size() && buckets_[started_].waiting == 0;
       ++started_) {
    ranks_.StartSum(buckets_[started_].grads);
  }
}

}  // namespace quintet
