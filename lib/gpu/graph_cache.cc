#include "lib/gpu/graph_cache.h"

#include <ATen/ATen.h>

namespace quintet::gpu {
namespace {

GraphCache::Tensors Clones(GraphCache::Tensors tensors) {
  for (at::Tensor& tensor : tensors) tensor = tensor.clone();
  return tensors;
}

}  // namespace

GraphCache::GraphCache(Recorder recorder) : recorder_(std::move(recorder)) {
  if (recorder_) return;
  recorder_ = [first = static_cast<Graph*>(nullptr)](Function function,
                                                     const Tensors& inputs,
                                                     Tensors& outputs) mutable {
    std::unique_ptr<Graph> graph =
        Capture([&] { outputs = function(inputs); }, first);
    if (first == nullptr) first = graph.get();
    return graph;
  };
}

GraphCache::Tensors GraphCache::Run(std::vector<int64_t> key,
                                    const Tensors& inputs, Function function) {
  key.push_back(-1);
  for (const at::Tensor& input : inputs) {
    key.insert(key.end(),
               {static_cast<int64_t>(input.scalar_type()), input.dim()});
    key.insert(key.end(), input.sizes().begin(), input.sizes().end());
  }
  if (entries_.size() >= kMaxKeys && !entries_.contains(key))
    return function(inputs);
  Entry& entry = entries_[key];
  if (entry.graph != nullptr) {
    for (size_t i = 0; i < inputs.size(); ++i) entry.inputs[i].copy_(inputs[i]);
  } else if (entry.runs++ < kEagerRuns) {
    return function(inputs);
  } else {
    entry.inputs = Clones(inputs);
    entry.graph = recorder_(function, entry.inputs, entry.outputs);
  }
  entry.graph->Replay();
  return Clones(entry.outputs);
}

}  // namespace quintet::gpu
