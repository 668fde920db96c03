// Replays a function of tensors as CUDA graphs, one for each set of shapes.

#ifndef QUINTET_LIB_GPU_GRAPH_CACHE_H_
#define QUINTET_LIB_GPU_GRAPH_CACHE_H_

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "lib/gpu/gpu.h"

namespace quintet::gpu {

class GraphCache {
 public:
  using Tensors = std::vector<at::Tensor>;
  using Function = absl::FunctionRef<Tensors(const Tensors&)>;
  // Fills `outputs` with the tensors that each replay overwrites.
  using Recorder = std::function<std::unique_ptr<Graph>(
      Function, const Tensors& inputs, Tensors& outputs)>;

  // A new key runs eagerly this often first, so that libraries have made their
  // plans and workspaces. Shapes that never repeat are never captured.
  static constexpr int kEagerRuns = 2;
  // Keys beyond this many stay eager.
  static constexpr size_t kMaxKeys = 64;

  // The default records with Capture(). A test without a GPU gives its own.
  explicit GraphCache(Recorder recorder = {});

  // The same as function(inputs), if that depends on nothing but the key and
  // the inputs' shapes and values.
  Tensors Run(std::vector<int64_t> key, const Tensors& inputs,
              Function function);

 private:
  struct Entry {
    int runs = 0;
    std::unique_ptr<Graph> graph;
    Tensors inputs, outputs;
  };

  Recorder recorder_;
  std::map<std::vector<int64_t>, Entry> entries_;
};

}  // namespace quintet::gpu

#endif  // QUINTET_LIB_GPU_GRAPH_CACHE_H_
