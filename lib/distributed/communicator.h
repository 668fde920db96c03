// How ranks talk: LibTorch's c10d, with Gloo on the host and NCCL on GPUs.

#ifndef QUINTET_LIB_DISTRIBUTED_COMMUNICATOR_H_
#define QUINTET_LIB_DISTRIBUTED_COMMUNICATOR_H_

#include <ATen/core/Tensor.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "lib/distributed/world.h"

namespace quintet {

// Every rank makes the same calls in the same order. A call throws if another
// rank has died, or has not come within the timeout. In a process that no
// launcher started, the calls do nothing.
class Communicator {
 public:
  Communicator();
  Communicator(const World& world, at::Device device, absl::Duration timeout);
  ~Communicator();

  const World& world() const { return world_; }

  void Sum(std::vector<double>& values);

  // From rank 0.
  void BroadcastTensor(const at::Tensor& tensor);
  std::string BroadcastText(std::string text);

  // Fails on every rank if it failed on any. Only the first of those keeps its
  // message, so that it is printed once.
  absl::Status Agree(const absl::Status& status);

  // Sums a tensor of the device in place, in the background.
  void StartSum(const at::Tensor& tensor);
  // On a GPU it is the current stream that waits, not the host.
  void FinishSums();

 private:
  struct Backends;

  World world_;
  std::unique_ptr<Backends> backends_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_DISTRIBUTED_COMMUNICATOR_H_
