// Keeps decoded samples in memory, for loaders that would decode them again.

#ifndef QUINTET_DATA_TENSOR_CACHE_H_
#define QUINTET_DATA_TENSOR_CACHE_H_

#include <ATen/core/Tensor.h>

#include <deque>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "data/status.h"

namespace quintet {

// Any thread may use it. Past its budget, it drops the oldest tensors.
class TensorCache {
 public:
  explicit TensorCache(int64_t megabytes) : room_(megabytes << 20) {}

  // The caller must not change the result.
  absl::StatusOr<at::Tensor> Get(
      uint64_t key, absl::FunctionRef<absl::StatusOr<at::Tensor>()> make) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = tensors_.find(key); found != tensors_.end())
        return found->second;
    }
    ASSIGN_OR_RETURN(at::Tensor tensor, make());
    const std::lock_guard lock(mutex_);
    if (!tensors_.emplace(key, tensor).second) return tensor;
    order_.push_back(key);
    for (room_ -= Bytes(tensor); room_ < 0; order_.pop_front())
      room_ += Bytes(tensors_.extract(order_.front()).mapped());
    return tensor;
  }

 private:
  static int64_t Bytes(const at::Tensor& tensor) {
    return static_cast<int64_t>(tensor.storage().nbytes());
  }

  std::mutex mutex_;
  absl::flat_hash_map<uint64_t, at::Tensor> tensors_;
  std::deque<uint64_t> order_;
  int64_t room_;
};

}  // namespace quintet

#endif  // QUINTET_DATA_TENSOR_CACHE_H_
