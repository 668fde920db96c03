// Runs backward, notes which parameters it reached, and sums the gradients over
// ranks while it is still running.
//
// The flat gradient buffer is cut into fixed buckets that are always summed in
// the same order, last first. So results do not depend on timing, or on how
// many steps this process has made.

#ifndef QUINTET_LIB_DISTRIBUTED_REDUCER_H_
#define QUINTET_LIB_DISTRIBUTED_REDUCER_H_

#include <torch/csrc/autograd/function.h>

#include <map>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/distributed/communicator.h"

namespace quintet {

class Reducer {
 public:
  // The parameters' gradients are views of `grads`, in order. What follows the
  // last of them is summed too, by Finish().
  Reducer(Communicator& ranks, const std::vector<at::Tensor>& parameters,
          const at::Tensor& grads);
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  ~Reducer();

  // With `overlap`, which only a step's last micro-batch may ask for, each
  // bucket is summed as soon as it is complete.
  void Backward(const at::Tensor& loss, bool overlap);

  // Sets `used` [parameters], which lies in the end of `grads`, to 1 for each
  // parameter that has got a gradient since the last call, and else to 0.
  void WriteUsed(const at::Tensor& used);

  // Sums all that is left. A rank that had no samples calls it too.
  void Finish();

 private:
  struct Bucket {
    at::Tensor grads;
    int waiting = 0;  // Parameters that the running backward has yet to reach.
  };
  struct Parameter {
    std::shared_ptr<torch::autograd::Node> accumulator;
    uintptr_t hook = 0;
    size_t bucket = 0;
  };

  void CountWaiting(const at::Tensor& loss);
  void StartReadyBuckets();

  Communicator& ranks_;
  std::vector<Parameter> parameters_;
  absl::flat_hash_map<const torch::autograd::Node*, size_t> bucket_of_;
  std::vector<Bucket> buckets_;
  at::Tensor tail_;
  size_t started_ = 0;
  bool overlapping_ = false;
  std::vector<float> used_;
  // Copies on the device, so that a CUDA graph holds no copy from the host.
  std::map<std::vector<float>, at::Tensor> used_on_gpu_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_DISTRIBUTED_REDUCER_H_
