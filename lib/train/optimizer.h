// The configured optimizer and schedule over flat parameters, and its state by
// parameter name.

#ifndef QUINTET_LIB_TRAIN_OPTIMIZER_H_
#define QUINTET_LIB_TRAIN_OPTIMIZER_H_

#include <string>
#include <vector>

#include "data/formats/tensor_bytes.h"
#include "kernels/optimizer/op.h"
#include "lib/train/parameters.h"
#include "lib/train/schedule.h"

namespace quintet {

class Optimizer {
 public:
  struct Group {
    std::string log_name;  // "lr", or "lr/NAME"
    double rate = 0;
    double weight_decay = 0;
  };

  Optimizer(const TrainerConfig& config, const RunLength& length,
            const FlatParameters& parameters);

  // The settings of the update after `step` earlier ones.
  std::vector<Group> Groups(int64_t step) const;

  void Update(const kernels::UpdateInputs& inputs) {
    kernels::ClipAndUpdate(options_, inputs, state_);
  }

  // See kernels::UpdateStatus.
  const at::Tensor& status() const { return state_.status; }

  // Views of the live state, under PyTorch's names: "exp_avg/PARAMETER",
  // "exp_avg_sq/...", "momentum_buffer/..." and "step/...".
  NamedTensors State() const;

  // A parameter that `saved` lacks starts afresh, as in PyTorch.
  absl::Status Restore(const NamedTensors& saved);

 private:
  const FlatParameters& parameters_;
  ScheduleConfig schedule_;
  RunLength length_;
  std::vector<Group> groups_;
  kernels::UpdateOptions options_;
  kernels::UpdateState state_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_OPTIMIZER_H_
